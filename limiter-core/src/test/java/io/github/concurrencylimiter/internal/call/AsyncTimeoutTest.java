package io.github.concurrencylimiter.internal.call;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.failureOf;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.internal.support.TimeSettings;
import io.github.concurrencylimiter.internal.support.Timer;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.ManualExecutor;
import io.github.concurrencylimiter.testing.ManualTimer;
import io.github.concurrencylimiter.testing.Outcomes;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Async waiters share a tick of the timer, yet each has its own deadline. */
class AsyncTimeoutTest {

    private final ManualTimer timer = new ManualTimer();
    private final ManualExecutor resume = new ManualExecutor();
    private final ConcurrencyLimiter limiter = timer.timing(limiter(0, 10))
            .queueTimeout(Duration.ofNanos(10))
            .resumeOn(resume)
            .build();

    @AfterEach
    void nothingLeakedOrIsStillScheduled() {
        assertThat(timer.isIdle()).isTrue();
        Leaks.assertNone(limiter);
    }

    private void assertTimesOutIn(long nanos, CompletableFuture<?> call) {
        timer.advance(nanos - 1);
        resume.runAll();
        assertThat(call).isNotDone();
        timer.advance(1);
        resume.runAll();
        assertThat(call).isDone();
        assertThat(rejectionOf(call).reason()).isEqualTo(Reason.TIMEOUT);
    }

    @Test
    void waiterKeepsItsOwnDeadlineWhenTheOneAheadLeaves() {
        CompletableFuture<Permit> first = limiter.acquireAsync();
        timer.advance(4);
        CompletableFuture<Permit> second = limiter.acquireAsync();

        first.cancel(false);

        assertTimesOutIn(10, second);
    }

    @Test
    void timeoutThatChangesBackAndForthLeavesEachWaiterItsOwn() {
        CompletableFuture<Permit> first = limiter.acquireAsync();
        limiter.setQueueTimeout(Duration.ofNanos(3));
        CompletableFuture<Permit> shorter = limiter.acquireAsync();
        limiter.setQueueTimeout(Duration.ofNanos(30));
        CompletableFuture<Permit> longer = limiter.acquireAsync();

        assertTimesOutIn(3, shorter);
        limiter.setQueueTimeout(Duration.ofNanos(10));
        CompletableFuture<Permit> last = limiter.acquireAsync();
        limiter.setQueueTimeout(Duration.ZERO);

        assertTimesOutIn(7, first);
        assertTimesOutIn(3, last);
        assertTimesOutIn(17, longer);
    }

    @Test
    void lastWaiterToLeaveCancelsTheTick() {
        CompletableFuture<Permit> granted = limiter.acquireAsync();
        CompletableFuture<Permit> cancelled = limiter.acquireAsync();

        limiter.setMaxConcurrent(1);
        assertThat(timer.isIdle()).isFalse();
        cancelled.cancel(false);

        assertThat(timer.isIdle()).isTrue();
        resume.runAll();
        Outcomes.resultOf(granted).close();
    }

    @Test
    void timerThatCannotStartItsThreadFailsTheFutureAndFreesThePlace() {
        Error noThread = new OutOfMemoryError("no thread");
        ConcurrencyLimiter.Builder builder = limiter(0, 1);
        ((TimeSettings) builder).timer(new Timer() {
            @Override
            public long nanoTime() {
                return 0;
            }

            @Override
            public Future<?> schedule(Runnable task, long delayNanos) {
                throw noThread;
            }
        });
        ConcurrencyLimiter broken = builder.build();

        assertThat(failureOf(broken.acquireAsync())).isSameAs(noThread);

        assertThat(broken.stats().cancelled()).isEqualTo(1);
        Leaks.assertNone(broken);
    }
}
