package io.github.concurrencylimiter.sample.quotes;

import io.github.concurrencylimiter.sample.RequestValues;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class QuoteController {

    private final QuoteService quotes;

    QuoteController(QuoteService quotes) {
        this.quotes = quotes;
    }

    @GetMapping("/quotes")
    Quote quote(@RequestParam(defaultValue = "0") int workMillis) throws InterruptedException {
        return quotes.quote(RequestValues.work(workMillis));
    }
}
