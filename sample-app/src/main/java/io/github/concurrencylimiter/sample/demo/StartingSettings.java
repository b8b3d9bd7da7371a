package io.github.concurrencylimiter.sample.demo;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** The limiters' settings as the application started with them. A scenario makes its point only with those. */
@Component
class StartingSettings {

    private record Settings(
            int maxConcurrent, int queueSize, Duration queueTimeout, boolean observeOnly, boolean trackHolders) {

        static Settings of(ConcurrencyLimiter limiter) {
            LimiterStats now = limiter.stats();
            return new Settings(
                    now.maxConcurrent(), now.queueSize(), now.queueTimeout(), now.observeOnly(), now.trackHolders());
        }
    }

    private final LimiterRegistry limiters;
    private final Map<String, Settings> settings = new HashMap<>();
    private final Map<String, Integer> reserves = new HashMap<>();

    StartingSettings(LimiterRegistry limiters, Environment environment) {
        this.limiters = limiters;
        for (ConcurrencyLimiter limiter : limiters.all()) {
            String reserve = "concurrency-limiter.instances." + limiter.name() + ".reserved-for-high";
            settings.put(limiter.name(), Settings.of(limiter));
            reserves.put(limiter.name(), environment.getProperty(reserve, Integer.class, 0));
        }
    }

    /** How many permits each limiter keeps for calls of high priority. */
    Map<String, Integer> reserves() {
        return reserves;
    }

    /** Returns whether a visitor had changed any. */
    boolean restore(String name) {
        ConcurrencyLimiter limiter = limiters.get(name);
        Settings original = Objects.requireNonNull(settings.get(name));
        if (Settings.of(limiter).equals(original)) {
            return false;
        }
        limiter.setMaxConcurrent(original.maxConcurrent());
        limiter.setQueueSize(original.queueSize());
        limiter.setQueueTimeout(original.queueTimeout());
        limiter.setObserveOnly(original.observeOnly());
        limiter.setTrackHolders(original.trackHolders());
        return true;
    }
}
