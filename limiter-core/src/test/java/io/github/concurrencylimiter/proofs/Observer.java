package io.github.concurrencylimiter.proofs;

import static io.github.concurrencylimiter.Priority.HIGH;
import static io.github.concurrencylimiter.Priority.LOW;
import static io.github.concurrencylimiter.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.Leaks;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/**
 * Counts calls from inside their tasks and fallbacks, trusting nothing that the limiter says.
 *
 * <p>A call that arrives and starts between two resizes is held to that very limit: from its admission on, no more
 * can be running. A call that spans a resize is held to the highest limit, and one that meets observe-only to none.
 * Limits, shares and reserves count permits.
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
    private final int reservePerPriority;

    /** For each priority, the permits of the calls that have it or a lower one. */
    private final Map<Priority, AtomicInteger> insideUpTo =
            Map.of(LOW, new AtomicInteger(), NORMAL, new AtomicInteger(), HIGH, new AtomicInteger());

    private final Map<String, AtomicInteger> insideByKey = new ConcurrentHashMap<>();
    private final LongAdder made = new LongAdder();
    private final LongAdder ran = new LongAdder();
    private final LongAdder withdrawn = new LongAdder();
    private final Map<Reason, LongAdder> rejected = new ConcurrentHashMap<>();
    private final AtomicReference<String> violation = new AtomicReference<>();
    private volatile Period period;

    /** Odd while the limiter may be observing only. */
    private final AtomicInteger switches = new AtomicInteger();

    Observer(int highestLimit, int sharePerKey) {
        this(highestLimit, sharePerKey, 0);
    }

    /** For a limiter that reserves so many permits for {@code HIGH}, and as many for {@code NORMAL}. */
    Observer(int highestLimit, int sharePerKey, int reservePerPriority) {
        this.reservePerPriority = reservePerPriority;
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

    /** For one thread at a time. */
    void observeOnlyForAMoment(ConcurrencyLimiter limiter) {
        switches.incrementAndGet();
        limiter.setObserveOnly(true);
        require(limiter.stats().waiting() == 0, "waiting under observe-only");
        LockSupport.parkNanos(1);
        limiter.setObserveOnly(false);
        switches.incrementAndGet();
    }

    /** Comes before the call itself. The key may be null. */
    Call arrive(String key) {
        return arrive(key, NORMAL, 1);
    }

    /** The weight must be one that the call can have whole. */
    Call arrive(String key, Priority priority, int weight) {
        made.increment();
        return new Call(
                key == null ? null : insideByKey.computeIfAbsent(key, unused -> new AtomicInteger()), priority, weight);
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

    /** Highest first. */
    private static List<Priority> atOrAbove(Priority priority) {
        List<Priority> all = List.of(HIGH, NORMAL, LOW);
        return all.subList(0, all.indexOf(priority) + 1);
    }

    private LongAdder rejections(Reason reason) {
        return rejected.computeIfAbsent(reason, unused -> new LongAdder());
    }

    final class Call {
        private final Period arrivedIn = period;
        private final int switchesBefore = switches.get();
        private final AtomicInteger insideKey;
        private final Priority priority;
        private final int weight;
        private final AtomicInteger ends = new AtomicInteger();
        private volatile boolean started;

        private Call(AtomicInteger insideKey, Priority priority, int weight) {
            this.insideKey = insideKey;
            this.priority = priority;
            this.weight = weight;
        }

        void start() {
            int reserved = 0;
            for (Priority level : atOrAbove(priority)) {
                int running = insideUpTo.get(level).addAndGet(weight);
                int limit = period == arrivedIn ? arrivedIn.limit : highestLimit;
                requireIfEnforced(running <= limit - reserved, reserved == 0 ? "above the limit" : "in a reserve");
                reserved += reservePerPriority;
            }
            requireIfEnforced(insideKey == null || insideKey.addAndGet(weight) <= sharePerKey, "above the key's share");
            end(ran);
            started = true;
        }

        boolean hasStarted() {
            return started;
        }

        void finish() {
            if (insideKey != null) {
                insideKey.addAndGet(-weight);
            }
            atOrAbove(priority).forEach(level -> insideUpTo.get(level).addAndGet(-weight));
        }

        void reject(Rejection rejection) {
            end(rejections(rejection.reason()));
        }

        void withdraw() {
            withdrawn.increment();
        }

        private void requireIfEnforced(boolean holds, String otherwise) {
            require(holds || switchesBefore % 2 == 1 || switches.get() != switchesBefore, otherwise);
        }

        private void end(LongAdder outcome) {
            require(ends.incrementAndGet() == 1, "a call ended twice");
            outcome.increment();
        }
    }
}
