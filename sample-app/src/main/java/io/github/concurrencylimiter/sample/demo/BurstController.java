package io.github.concurrencylimiter.sample.demo;

import io.github.concurrencylimiter.sample.RequestValues;
import io.github.concurrencylimiter.sample.quotes.QuoteService;
import jakarta.annotation.PreDestroy;
import java.time.Duration;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Fires bursts from the server, since a browser opens only a few connections. One at a time, to bound the threads. */
@RestController
@RequestMapping("/burst")
class BurstController {

    private static final int MAX_CALLS = 200;

    private final QuoteService quotes;
    private Burst latest = Burst.none();

    BurstController(QuoteService quotes) {
        this.quotes = quotes;
    }

    // The body is JSON, which a form on another site cannot send.
    @PostMapping
    @ResponseStatus(HttpStatus.ACCEPTED)
    synchronized void fire(@RequestBody BurstRequest request) {
        int calls = RequestValues.number("calls", request.calls(), 1, MAX_CALLS);
        Duration work = RequestValues.work(request.workMillis());
        if (!latest.isOver()) {
            throw new ResponseStatusException(
                    HttpStatus.CONFLICT, "A burst is still under way. Wait for it, or stop it.");
        }
        latest = Burst.fire(calls, () -> quotes.quote(work));
    }

    @GetMapping
    synchronized List<Burst.Outcome> outcomes() {
        return latest.outcomes();
    }

    @DeleteMapping
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PreDestroy
    synchronized void stop() {
        latest.stop();
    }

    record BurstRequest(int calls, int workMillis) {}
}
