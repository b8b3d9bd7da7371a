package io.github.concurrencylimiter.sample.shipping;

import java.time.Duration;
import org.springframework.stereotype.Component;

/** Stands for a class from another's jar, which you cannot annotate. {@code concurrency-limiter.pointcuts} limits it. */
@Component
public class CarrierClient {

    private static final int FLAT_RATE_CENTS = 495;

    public int rateCents(Duration work) throws InterruptedException {
        Thread.sleep(work.toMillis());
        return FLAT_RATE_CENTS;
    }
}
