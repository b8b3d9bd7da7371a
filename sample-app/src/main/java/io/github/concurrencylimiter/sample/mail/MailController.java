package io.github.concurrencylimiter.sample.mail;

import io.github.concurrencylimiter.sample.RequestValues;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
class MailController {

    private final MailService mail;

    MailController(MailService mail) {
        this.mail = mail;
    }

    /** Answers 202 once the executor has taken the mail, or 503 if it has no room. */
    @PostMapping("/mails")
    @ResponseStatus(HttpStatus.ACCEPTED)
    void send(@RequestParam(defaultValue = "0") int workMillis) throws InterruptedException {
        mail.send(RequestValues.work(workMillis));
    }
}
