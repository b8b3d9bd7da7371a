package io.github.concurrencylimiter.sample.demo;

import static java.util.Objects.requireNonNullElse;

import io.github.concurrencylimiter.sample.RequestValues;
import jakarta.annotation.PreDestroy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/**
 * Fires bursts from the server, since a browser opens only a few connections. One at a time, to bound the threads. Each
 * POST takes JSON, which a form on another site cannot send.
 */
@RestController
@RequestMapping("/burst")
class BurstController {

    private static final int MAX_CALLS = 200;

    private final Targets targets;
    private final Scenarios scenarios;
    private final StartingSettings settings;
    private final Lock starting = new ReentrantLock();
    private volatile Burst latest = Burst.start(burst -> {});

    BurstController(Targets targets, Scenarios scenarios, StartingSettings settings) {
        this.targets = targets;
        this.scenarios = scenarios;
        this.settings = settings;
    }

    @PostMapping
    @ResponseStatus(HttpStatus.ACCEPTED)
    void fire(@RequestBody BurstRequest request) {
        int calls = RequestValues.number("calls", request.calls(), 1, MAX_CALLS);
        Duration work = RequestValues.workDuration(request.workMillis());
        Target target = targets.limitedBy(requireNonNullElse(request.limiter(), "quotes"));
        starting.lock();
        try {
            if (!latest.isOver()) {
                throw new ResponseStatusException(
                        HttpStatus.CONFLICT, "A burst is still under way. Wait for it, or stop it.");
            }
            latest = Burst.start(burst -> burst.send(calls, "", target, work));
        } finally {
            starting.unlock();
        }
    }

    /** Stops what is under way, as a visitor goes from one scenario to the next. */
    @PostMapping("/scenario")
    @ResponseStatus(HttpStatus.ACCEPTED)
    Started play(@RequestBody ScenarioRequest request) throws InterruptedException {
        Scenarios.Scenario scenario = scenarios.named(requireNonNullElse(request.name(), ""));
        starting.lock();
        try {
            latest.stop();
            boolean restored = settings.restore(scenario.limiter());
            latest = Burst.start(scenario.script());
            return new Started(restored);
        } finally {
            starting.unlock();
        }
    }

    @GetMapping
    Progress progress() {
        Burst burst = latest;
        return new Progress(!burst.isOver(), burst.outcomes(), settings.reserves());
    }

    @DeleteMapping
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PreDestroy
    void stop() throws InterruptedException {
        latest.stop();
    }

    record Started(boolean settingsRestored) {}

    record Progress(boolean underWay, List<Call.Outcome> calls, Map<String, Integer> reserves) {}

    record BurstRequest(@Nullable String limiter, int calls, int workMillis) {}

    record ScenarioRequest(@Nullable String name) {}
}
