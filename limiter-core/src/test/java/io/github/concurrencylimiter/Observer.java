package io.github.concurrencylimiter;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Rejection.Reason;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;

/**
 * Counts calls from inside their tasks and fallbacks, trusting nothing that the limiter says.
 *
 * <p>A call that arrives and starts between two resizes is held to that very limit: from its admission on, no more
 * can be running. A call that spans a resize is held to the highest limit.
 */
final class Observer {

    /** Compared by identity, since the same limit may come again. */
    private static final class Period {
        final int limit;

        Period(int limit) {
            this.limit = limit;
        }
    }

    private final int highestLimit;
    private final int sharePerKey;
    private final AtomicInteger inside = new AtomicInteger();
    private final Map<String, AtomicInteger> insideByKey = new ConcurrentHashMap<>();
    private final LongAdder made = new LongAdder();
    private final LongAdder ran = new LongAdder();
    private final LongAdder withdrawn = new LongAdder();
    private final Map<Reason, LongAdder> rejected = new ConcurrentHashMap<>();
    private final AtomicReference<String> violation = new AtomicReference<>();
    private volatile Period period;

    Observer(int highestLimit, int sharePerKey) {
        this.highestLimit = highestLimit;
        this.sharePerKey = sharePerKey;
        this.period = new Period(highestLimit);
    }

    /** For one thread at a time. */
    void resize(ConcurrencyLimiter limiter, int limit) {
        period = new Period(highestLimit);
        limiter.setMaxConcurrent(limit);
        period = new Period(limit);
    }

    /** Comes before the call itself. The key may be null. */
    Call arrive(String key) {
        made.increment();
        return new Call(key == null ? null : insideByKey.computeIfAbsent(key, unused -> new AtomicInteger()));
    }

    /** Records the first violation, where an exception could be lost in a future. */
    void require(boolean holds, String otherwise) {
        if (!holds) {
            violation.compareAndSet(null, otherwise);
        }
    }

    long ran() {
        return ran.sum();
    }

    void assertNoViolation() {
        assertThat(violation.get()).as("what the observer saw").isNull();
    }

    /** Only a call that its caller withdrew can have been decided without its task or fallback being seen. */
    void assertAgreesWith(ConcurrencyLimiter limiter) {
        assertNoViolation();
        Leaks.assertIdle(limiter::stats);
        LimiterStats stats = limiter.stats();
        assertThat(stats.admitted() + stats.rejected() + stats.cancelled())
                .as("calls counted")
                .isEqualTo(made.sum());
        Leaks.eventually().untilAsserted(() -> {
            long unseen = withdrawn.sum();
            assertThat(stats.admitted()).as("admitted").isBetween(ran(), ran() + unseen);
            assertThat(stats.cancelled()).as("cancelled").isBetween(0L, unseen);
            for (Reason reason : Reason.values()) {
                long seen = rejections(reason).sum();
                assertThat(stats.rejected(reason)).as(reason.name()).isBetween(seen, seen + unseen);
            }
        });
        assertNoViolation();
    }

    private LongAdder rejections(Reason reason) {
        return rejected.computeIfAbsent(reason, unused -> new LongAdder());
    }

    final class Call {
        private final Period arrivedIn = period;
        private final AtomicInteger insideKey;
        private final AtomicInteger ends = new AtomicInteger();
        private volatile boolean started;

        private Call(AtomicInteger insideKey) {
            this.insideKey = insideKey;
        }

        void start() {
            int running = inside.incrementAndGet();
            require(running <= (period == arrivedIn ? arrivedIn.limit : highestLimit), "above the limit");
            require(insideKey == null || insideKey.incrementAndGet() <= sharePerKey, "above the key's share");
            end(ran);
            started = true;
        }

        boolean hasStarted() {
            return started;
        }

        void finish() {
            if (insideKey != null) {
                insideKey.decrementAndGet();
            }
            inside.decrementAndGet();
        }

        void reject(Rejection rejection) {
            end(rejections(rejection.reason()));
        }

        void withdraw() {
            withdrawn.increment();
        }

        private void end(LongAdder outcome) {
            require(ends.incrementAndGet() == 1, "a call ended twice");
            outcome.increment();
        }
    }
}
