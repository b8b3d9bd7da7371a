package io.github.concurrencylimiter.internal.adaptive;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.Limiters;
import io.github.concurrencylimiter.testing.ManualExecutor;
import io.github.concurrencylimiter.testing.ManualTimer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How the gate feeds and follows the adaptive limit. The simulation in {@code benchmarks} tests how good that is. */
class AdaptiveTest {

    private static final long MILLISECOND = 1_000_000;
    private static final int CEILING = 200;
    private static final int CALLS = 30_000;

    private final ManualTimer time = new ManualTimer();

    @Test
    void limitFallsToWhatTheBackendServesAndRisesWithIt() {
        ConcurrencyLimiter limiter = adaptive(0).build();

        assertThat(usualLimit(limiter, limiter, 10)).isBetween(10, 14);
        assertThat(usualLimit(limiter, limiter, 40)).isBetween(40, 50);
        assertThat(limiter.stats().maxConcurrent()).isEqualTo(CEILING);
        Leaks.assertIdle(limiter::stats);
    }

    @Test
    void keyedCallsMoveItToo() {
        ConcurrencyLimiter limiter = adaptive(0).maxConcurrentPerKey(CEILING).build();

        assertThat(usualLimit(limiter, limiter.forKey("a"), 10)).isBetween(10, 14);
    }

    @Test
    void limitStaysBetweenItsFloorAndItsCeiling() {
        ConcurrencyLimiter limiter = adaptive(0).minConcurrent(30).build();

        assertThat(limits(limiter, limiter, 2)).allMatch(limit -> limit >= 30);
        limiter.setMaxConcurrent(50);
        assertThat(limits(limiter, limiter, 1000)).contains(50).allMatch(limit -> limit <= 50);
    }

    @Test
    void limitReturnsToTheCeilingOnceItIsNoLongerReached() {
        ConcurrencyLimiter limiter = adaptive(0).build();
        usualLimit(limiter, limiter, 10);

        IntStream.range(0, 200).forEach(call -> limiter.run(() -> time.advance(10 * MILLISECOND)));
        assertThat(limiter.stats().limit()).isLessThan(15);
        IntStream.range(0, 200).forEach(call -> limiter.run(() -> time.advance(10 * MILLISECOND)));

        assertThat(limiter.stats().limit()).isEqualTo(CEILING);
    }

    @Test
    void quickFailuresOfEveryKindLeaveTheLimitAlone() {
        ConcurrencyLimiter limiter = adaptive(0).build();
        usualLimit(limiter, limiter, 10);

        for (int call = 0; call < 5000; call++) {
            Permit permit = limiter.acquire();
            time.advance(MILLISECOND / 10);
            permit.closeAsFailed();
            assertThat(limiter.callAsync(this::failQuickly)).isCompletedExceptionally();
            assertThatThrownBy(() -> limiter.run(() -> failQuickly().join())).hasMessageContaining("refused");
        }

        // A routine probe halves the limit. After a base that was dragged down, it would fall much further.
        assertThat(limits(limiter, limiter, 10).stream().min(Integer::compare).orElseThrow())
                .isGreaterThanOrEqualTo(5);
    }

    @Test
    void failuresAtTheUsualLatencyAreNotOverload() {
        ConcurrencyLimiter limiter = adaptive(0).build();

        for (int round = 0; round < 1000; round++) {
            List<Permit> callers = Limiters.hold(40, limiter);
            time.advance(20 * MILLISECOND);
            callers.forEach(Permit::closeAsFailed);
            assertThat(limiter.stats().limit()).isEqualTo(CEILING);
        }
    }

    @Test
    void refusalsLowerTheLimitThoughLatencyHasNotRisen() {
        ConcurrencyLimiter limiter = adaptive(0).build();
        List<Permit> accepted = Limiters.hold(5, limiter);

        Limiters.hold(3, limiter).forEach(Permit::closeAsOverloaded);

        assertThat(limiter.stats().limit()).isEqualTo(5);
        accepted.forEach(Permit::close);
        Leaks.assertIdle(limiter::stats);
    }

    @Test
    void hungCallsDoNotHoldALimitThatRefusalsLoweredForGood() {
        ConcurrencyLimiter limiter = adaptive(0).build();
        Permit hung = limiter.acquire();
        Limiters.hold(3, limiter).forEach(Permit::closeAsOverloaded);
        assertThat(limiter.tryAcquire()).isEmpty();

        time.advance(2000 * MILLISECOND);

        limiter.tryAcquire().orElseThrow().close();
        hung.close();
    }

    @Test
    void timeInTheQueueIsNotLatency() {
        ManualExecutor resume = new ManualExecutor();
        ConcurrencyLimiter limiter = adaptive(100_000).resumeOn(resume).build();
        List<CompletableFuture<String>> running = new ArrayList<>();
        List<CompletableFuture<String>> calls = IntStream.range(0, 100_000)
                .mapToObj(call -> limiter.callAsync(() -> {
                    running.add(new CompletableFuture<>());
                    return running.get(running.size() - 1);
                }))
                .toList();

        // The last calls have waited for seconds, and the backend takes 10 ms throughout.
        while (!running.isEmpty()) {
            time.advance(10 * MILLISECOND);
            running.forEach(work -> work.complete("done"));
            running.clear();
            resume.runAll();
        }

        assertThat(calls).allMatch(CompletableFuture::isDone);
        assertThat(limiter.stats().limit()).isEqualTo(CEILING);
    }

    private CompletableFuture<String> failQuickly() {
        time.advance(MILLISECOND / 10);
        return CompletableFuture.failedFuture(new IllegalStateException("refused"));
    }

    private ConcurrencyLimiter.Builder adaptive(int queueSize) {
        return time.timing(limiter(CEILING, queueSize)).adaptive(true);
    }

    private int usualLimit(ConcurrencyLimiter limiter, Limiter view, int servers) {
        List<Integer> late = limits(limiter, view, servers).subList(CALLS / 2, CALLS);
        return late.stream().sorted().toList().get(late.size() / 2);
    }

    /** Keeps every permit in use on a backend whose servers take 10 ms a call, and gives the limit after each call. */
    private List<Integer> limits(ConcurrencyLimiter limiter, Limiter view, int servers) {
        List<Integer> limits = new ArrayList<>();
        Queue<Permit> running = new ArrayDeque<>();
        for (int call = 0; call < CALLS; call++) {
            running.addAll(Limiters.hold(Math.max(0, limiter.stats().limit() - running.size()), view));
            time.advance(10 * MILLISECOND / Math.min(servers, running.size()));
            running.remove().close();
            limits.add(limiter.stats().limit());
        }
        running.forEach(Permit::closeAsFailed);
        return limits;
    }
}
