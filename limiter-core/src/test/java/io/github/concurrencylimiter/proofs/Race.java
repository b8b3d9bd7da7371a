package io.github.concurrencylimiter.proofs;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.ManualExecutor;
import io.github.concurrencylimiter.testing.ManualTimer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A race on a real limiter. Its timer and its resume executor run only when told, so that Lincheck schedules every
 * thread there is.
 *
 * <p>Lincheck instruments all that runs, so races use JUnit's small assertions, and not AssertJ or {@link Leaks}.
 */
final class Race extends Racing {

    final ManualTimer timer = new ManualTimer();
    final ManualExecutor resume = new ManualExecutor();
    final ConcurrencyLimiter limiter;

    private final AtomicInteger inside = new AtomicInteger();

    Race(ConcurrencyLimiter.Builder builder) {
        this.limiter = timer.timing(builder).resumeOn(resume).build();
    }

    /** A blocking call that must be admitted, and must be the only one of its kind that runs. */
    void callAlone(Limiter view) {
        view.run(() -> {
            assertEquals(1, inside.incrementAndGet(), "calls at once");
            inside.decrementAndGet();
        });
    }

    /** Gives whether the call ran. */
    CompletableFuture<Boolean> callAsync() {
        return limiter.callAsync(() -> completedFuture(true), rejection -> completedFuture(false));
    }

    /** Shows that so many calls have ended and were each counted once. */
    LimiterStats assertSettled(int calls) {
        resume.runAll();
        LimiterStats stats = limiter.stats();
        assertEquals(0, stats.running(), "running");
        assertEquals(0, stats.waiting(), "waiting");
        assertEquals(calls, stats.admitted() + stats.rejected() + stats.cancelled(), "calls counted");
        return stats;
    }
}
