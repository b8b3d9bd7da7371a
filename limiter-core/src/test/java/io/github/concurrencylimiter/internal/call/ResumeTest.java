package io.github.concurrencylimiter.internal.call;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.failureOf;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.ManualExecutor;
import io.github.concurrencylimiter.testing.Outcomes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** The thread on which an async call goes on, and what a broken resume executor costs. */
class ResumeTest {

    private final ManualExecutor resume = new ManualExecutor();

    private static CompletionStage<Thread> thisThread() {
        return completedFuture(Thread.currentThread());
    }

    @Test
    void callThatIsDecidedAtOnceGoesOnInTheCallersThread() {
        ConcurrencyLimiter limiter =
                limiter(1, 0).maxConcurrentPerKey(1).resumeOn(resume).build();

        assertThat(limiter.callAsync(ResumeTest::thisThread)).isCompletedWithValue(Thread.currentThread());
        assertThat(limiter.forKey("a").callAsync(ResumeTest::thisThread)).isCompletedWithValue(Thread.currentThread());
        try (Permit held = limiter.acquire()) {
            assertThat(limiter.callAsync(() -> completedFuture(null), rejection -> thisThread()))
                    .isCompletedWithValue(Thread.currentThread());
        }

        assertThat(resume.hasTasks()).isFalse();
        Leaks.assertNone(limiter);
    }

    @Test
    void callIsAHolderWhileItAwaitsTheResumeExecutorAndNotOnceItIsCancelled() {
        ConcurrencyLimiter limiter =
                limiter(0, 1).trackHolders(true).resumeOn(resume).build();
        CompletableFuture<Permit> call = limiter.acquireAsync();
        limiter.setMaxConcurrent(1);
        assertThat(limiter.holders()).hasSize(1);

        call.cancel(false);

        assertThat(limiter.holders()).isEmpty();
        Leaks.assertNone(limiter);
    }

    @Test
    void grantEvictionAndTimeoutAllResumeOnTheResumeExecutor() {
        ConcurrencyLimiter limiter = limiter(0, 1)
                .queueOrder(QueueOrder.NEWEST_FIRST)
                .resumeOn(resume)
                .build();
        CompletableFuture<Thread> evicted = limiter.callAsync(() -> null, rejection -> thisThread());
        CompletableFuture<Thread> granted = limiter.callAsync(ResumeTest::thisThread);
        limiter.setMaxConcurrent(1);
        limiter.setQueueTimeout(Duration.ofNanos(1));
        CompletableFuture<Thread> timedOut = limiter.callAsync(() -> null, rejection -> thisThread());
        List<CompletableFuture<Thread>> calls = List.of(evicted, granted, timedOut);
        Leaks.eventually().until(() -> limiter.stats().rejected() == 2);
        assertThat(calls).noneMatch(CompletableFuture::isDone);

        Leaks.eventually().until(() -> {
            resume.runAll();
            return timedOut.isDone();
        });

        assertThat(calls).map(Outcomes::resultOf).containsOnly(Thread.currentThread());
        Leaks.assertNone(limiter);
    }

    @Test
    void byDefaultItIsASharedDaemonThreadThatInheritsNothing() {
        ConcurrencyLimiter limiter = limiter(0, 1).build();
        InheritableThreadLocal<String> user = new InheritableThreadLocal<>();
        user.set("alice");
        CompletableFuture<String> call = limiter.callAsync(() -> completedFuture(
                Thread.currentThread().getName() + " " + Thread.currentThread().isDaemon() + " " + user.get()));

        limiter.setMaxConcurrent(1);

        assertThat(resultOf(call)).matches("concurrency-limiter-resume-\\d+ true null");
        user.remove();
        Leaks.assertNone(limiter);
    }

    @Test
    void executorThatThrowsFailsTheFutureAndThePermitGoesToTheNextWaiter() {
        RuntimeException refusal = new RejectedExecutionException();
        ConcurrencyLimiter limiter = limiter(1, 2)
                .maxConcurrentPerKey(1)
                .resumeOn(task -> {
                    throw refusal;
                })
                .build();
        Permit held = limiter.acquire();
        CompletableFuture<Permit> failed = limiter.forKey("a").acquireAsync();
        Caller<String> next = Caller.queued(limiter, () -> limiter.forKey("a").call(() -> "ran"));

        held.close();

        assertThat(failureOf(failed)).isSameAs(refusal);
        assertThat(next.get()).isEqualTo("ran");
        Leaks.assertNone(limiter);
    }

    @Test
    void executorThatThrowsOnATimeoutFailsTheFutureAndSparesTheTimer() {
        AtomicBoolean broken = new AtomicBoolean(true);
        ConcurrencyLimiter limiter = limiter(0, 1)
                .queueTimeout(Duration.ofNanos(1))
                .resumeOn(task -> {
                    if (broken.getAndSet(false)) {
                        throw new OutOfMemoryError("no thread");
                    }
                    new Thread(task).start();
                })
                .build();

        assertThat(failureOf(limiter.acquireAsync())).hasMessage("no thread");
        assertThat(Outcomes.rejectionOf(limiter.acquireAsync()).reason()).isEqualTo(Rejection.Reason.TIMEOUT);

        assertThat(limiter.stats().rejected()).isEqualTo(2);
        Leaks.assertNone(limiter);
    }

    @Test
    void executorThatThrowsAndStillRunsTheTaskReturnsThePermitOnce() {
        ConcurrencyLimiter limiter = limiter(0, 1)
                .resumeOn(task -> {
                    resume.execute(task);
                    throw new RejectedExecutionException();
                })
                .build();
        CompletableFuture<Permit> call = limiter.acquireAsync();

        limiter.setMaxConcurrent(1);
        resume.runAll();

        assertThat(failureOf(call)).isInstanceOf(RejectedExecutionException.class);
        Leaks.assertNone(limiter);
    }

    @Test
    void executorThatRunsInlineIsNamedAndTheTaskNeverStarts() {
        ConcurrencyLimiter limiter = limiter(0, 1).resumeOn(Runnable::run).build();
        AtomicInteger started = new AtomicInteger();
        CompletableFuture<Integer> call = limiter.callAsync(() -> completedFuture(started.incrementAndGet()));

        limiter.setMaxConcurrent(1);

        assertThat(failureOf(call)).hasMessageContainingAll("resumeOn", "'orders'", "inline");
        assertThat(started).hasValue(0);
        Leaks.assertNone(limiter);
    }
}
