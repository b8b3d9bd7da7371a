package io.github.concurrencylimiter.sample.mail;

import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;

@Service
class MailService {

    private static final Logger log = LoggerFactory.getLogger(MailService.class);

    /** Runs on the bean that {@code concurrency-limiter.executors.mail} makes. */
    @Async("mail")
    public void send(Duration work) throws InterruptedException {
        Thread.sleep(work.toMillis());
        log.info("Sent a mail");
    }
}
