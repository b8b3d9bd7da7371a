package io.github.concurrencylimiter.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.fixtures.Eventually;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.awaitility.core.ConditionFactory;

/** The check with which a test ends: none running, none waiting, and the full limit can be taken again. */
public final class Leaks {

    /** How long a test waits for what must happen. Only a failing test waits this long. */
    public static final Duration PATIENCE = Duration.ofSeconds(30);

    private Leaks() {}

    /** Awaitility without its 100 ms steps, which would be most of the suite's time. */
    public static ConditionFactory eventually() {
        return Eventually.await().pollInterval(Duration.ofMillis(1)).atMost(PATIENCE);
    }

    /** Waits until nothing runs or waits. It takes the stats of a limiter or of an executor. */
    public static void assertIdle(Supplier<LimiterStats> stats) {
        eventually().untilAsserted(() -> {
            LimiterStats now = stats.get();
            assertThat(now.running()).as("running: %s", now).isZero();
            assertThat(now.waiting()).as("waiting: %s", now).isZero();
        });
    }

    /** Also takes exactly the limit, and so adds to the counts: assert on those first. */
    public static void assertNone(ConcurrencyLimiter limiter) {
        assertIdle(limiter::stats);
        assertRoomFor(limiter.stats().limit(), limiter);
        assertIdle(limiter::stats);
    }

    /** Shows that a limiter, or one key of it, has exactly so many permits free. */
    public static void assertRoomFor(int expected, Limiter limiter) {
        List<Permit> taken = new ArrayList<>();
        for (int i = 0; i <= expected; i++) {
            limiter.tryAcquire().ifPresent(taken::add);
        }
        taken.forEach(Permit::closeAsFailed);
        assertThat(taken.size()).as("free permits").isEqualTo(expected);
    }
}
