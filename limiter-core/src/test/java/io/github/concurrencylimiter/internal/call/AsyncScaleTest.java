package io.github.concurrencylimiter.internal.call;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.spi.Claim;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.Effort;
import io.github.concurrencylimiter.testing.InMemoryPermits;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.ManualExecutor;
import io.github.concurrencylimiter.testing.Outcomes;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Very many async calls. A recursion over so many would overflow the stack, and so end some of them wrongly. */
class AsyncScaleTest {

    private static final int CALLS = 100_000;

    private static <T> List<CompletableFuture<T>> many(Supplier<CompletableFuture<T>> call) {
        return Stream.generate(call).limit(CALLS).toList();
    }

    private static long threadsEverStarted() {
        return ManagementFactory.getThreadMXBean().getTotalStartedThreadCount();
    }

    @ParameterizedTest
    @EnumSource
    void waitersCostNoThreadEachAndDrainOnAShallowStack(QueueOrder order) {
        ConcurrencyLimiter limiter = limiter(1, CALLS).queueOrder(order).build();
        Permit held = limiter.acquire();
        long threadsBefore = threadsEverStarted();
        List<CompletableFuture<Integer>> depths =
                many(() -> limiter.callAsync(() -> completedFuture(new Throwable().getStackTrace().length)));
        assertThat(limiter.stats().waiting()).isEqualTo(CALLS);

        held.close();

        assertThat(depths.stream().mapToInt(Outcomes::resultOf).max().orElseThrow())
                .isLessThan(20);
        assertThat(threadsEverStarted() - threadsBefore)
                .isLessThan(20 + Runtime.getRuntime().availableProcessors());
        Leaks.assertNone(limiter);
    }

    @Test
    void allTimeOutOnTheOneTimerThread() {
        ConcurrencyLimiter limiter =
                limiter(0, CALLS).queueTimeout(Duration.ofMillis(50)).build();

        List<CompletableFuture<Reason>> calls =
                many(() -> limiter.callAsync(() -> null, rejection -> completedFuture(rejection.reason())));

        assertThat(calls.stream().map(Outcomes::resultOf).distinct()).containsExactly(Reason.TIMEOUT);
        Leaks.assertNone(limiter);
    }

    @Test
    void allFailInTurnWhenTheResumeExecutorHasShutDown() {
        RuntimeException refusal = new RejectedExecutionException();
        ConcurrencyLimiter limiter = limiter(0, CALLS)
                .resumeOn(task -> {
                    throw refusal;
                })
                .build();
        List<CompletableFuture<Permit>> calls = many(limiter::acquireAsync);

        limiter.setMaxConcurrent(1);

        assertThat(calls.stream().map(Outcomes::failureOf).distinct()).containsExactly(refusal);
        Leaks.assertNone(limiter);
    }

    @Test
    void allAreRejectedInTurnByAStoreThatAnswersAtOnce() {
        ConcurrencyLimiter limiter = limiter(0, CALLS)
                .permitStore(InMemoryPermits.answering(request -> completedFuture(Claim.unavailable())))
                .build();
        List<CompletableFuture<Reason>> calls =
                many(() -> limiter.callAsync(() -> null, rejection -> completedFuture(rejection.reason())));

        limiter.setMaxConcurrent(1);

        assertThat(calls.stream().map(Outcomes::resultOf).distinct()).containsExactly(Reason.UNAVAILABLE);
        Leaks.assertIdle(limiter::stats);
    }

    /**
     * One thread releases and resumes while another cancels. They meet once for each batch of limiters, not for each
     * round, which on a busy machine would cost a time slice. The cancels then chase the grants through the batch.
     */
    @Test
    void cancelRacingGrantLeaksNoPermit() {
        List<CancelRace> batch = Stream.generate(CancelRace::new).limit(50).toList();
        int batches = Effort.of(CALLS, 20 * CALLS) / batch.size();
        AtomicInteger arrivals = new AtomicInteger();
        Caller<Boolean> canceller = Caller.start(() -> {
            for (int i = 0; i < batches; i++) {
                meet(arrivals, 4 * i + 2);
                batch.forEach(race -> race.call.cancel(false));
                meet(arrivals, 4 * i + 4);
            }
            return true;
        });

        for (int i = 0; i < batches; i++) {
            boolean wantsPermit = i % 2 == 0;
            batch.forEach(race -> race.queue(wantsPermit));
            meet(arrivals, 4 * i + 2);
            batch.forEach(CancelRace::grant);
            meet(arrivals, 4 * i + 4);
            batch.forEach(CancelRace::closeIfHandedOver);
        }

        canceller.get();
        for (CancelRace race : batch) {
            LimiterStats stats = race.limiter.stats();
            assertThat(stats.admitted() + stats.cancelled()).isEqualTo(2L * batches);
            Leaks.assertNone(race.limiter);
        }
    }

    /** Spins, since a thread that had parked would come too late for the race. */
    @SuppressWarnings("ThreadPriorityCheck")
    private static void meet(AtomicInteger arrivals, int expected) {
        long start = System.nanoTime();
        arrivals.incrementAndGet();
        while (arrivals.get() < expected) {
            long waited = System.nanoTime() - start;
            if (waited > Leaks.PATIENCE.toNanos()) {
                throw new AssertionError("The other thread did not come");
            } else if (waited > 100_000) {
                Thread.yield();
            }
        }
    }

    private static final class CancelRace {
        private final ManualExecutor resume = new ManualExecutor();
        final ConcurrencyLimiter limiter = limiter(1, 1).resumeOn(resume).build();
        CompletableFuture<?> call;
        private Permit held;

        void queue(boolean wantsPermit) {
            held = limiter.tryAcquire().orElseThrow(() -> new AssertionError("The last round leaked its permit"));
            call = wantsPermit ? limiter.acquireAsync() : limiter.callAsync(() -> completedFuture("ran"));
        }

        void grant() {
            held.close();
            resume.runAll();
        }

        void closeIfHandedOver() {
            if (!call.isCancelled() && resultOf(call) instanceof Permit permit) {
                permit.close();
            }
        }
    }
}
