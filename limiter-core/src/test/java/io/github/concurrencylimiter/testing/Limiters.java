package io.github.concurrencylimiter.testing;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.fixtures.CapturedLog;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The usual set-up of a test. */
public final class Limiters {

    private Limiters() {}

    /** Its waiters outlast the test's patience, so a timeout cannot hide a lost wake-up. */
    public static ConcurrencyLimiter.Builder limiter(int maxConcurrent, int queueSize) {
        return ConcurrencyLimiter.builder("orders")
                .maxConcurrent(maxConcurrent)
                .queueSize(queueSize)
                .queueTimeout(Duration.ofMinutes(10));
    }

    /** Takes what the limiters log off the console, for a test to look at. */
    public static CapturedLog captureLog() {
        return new CapturedLog(ConcurrencyLimiter.class.getName());
    }

    /** Takes so many permits, which must be free. */
    public static List<Permit> hold(int permits, Limiter limiter) {
        return Stream.generate(() -> limiter.tryAcquire().orElseThrow())
                .limit(permits)
                .toList();
    }
}
