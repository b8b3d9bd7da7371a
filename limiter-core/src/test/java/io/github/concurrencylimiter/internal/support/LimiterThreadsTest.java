package io.github.concurrencylimiter.internal.support;

import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static io.github.concurrencylimiter.testing.Limiters.captureLog;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.fixtures.CapturedLog;
import io.github.concurrencylimiter.testing.Leaks;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** The threads that time calls out and resume them. */
class LimiterThreadsTest {

    private final AtomicInteger failingStarts = new AtomicInteger(3);

    @Test
    void timeoutsGoOnAfterNoThreadCouldBeStarted() {
        ConcurrencyLimiter limiter =
                shortOfThreads(limiter(0, 2).queueTimeout(Duration.ofMillis(1))).build();

        try (CapturedLog log = captureLog()) {
            assertThat(rejectionOf(limiter.acquireAsync()).reason()).isEqualTo(Reason.TIMEOUT);
            assertThat(rejectionOf(limiter.acquireAsync()).reason()).isEqualTo(Reason.TIMEOUT);

            assertThat(log.lines()).singleElement().asString().contains("cannot start a thread");
        }
        assertThat(failingStarts).hasNegativeValue();
        Leaks.assertNone(limiter);
    }

    @Test
    void holdWarningsGoOnAfterNoThreadCouldBeStarted() {
        ConcurrencyLimiter limiter = shortOfThreads(limiter(1, 0).warnIfHeldFor(Duration.ofMillis(1)))
                .build();

        try (CapturedLog log = captureLog()) {
            Permit stuck = limiter.acquire();
            eventually().until(() -> log.text().contains("still holds it"));
            stuck.close();
        }
        assertThat(failingStarts).hasNegativeValue();
    }

    @Test
    void idleThreadResumesTheNextCall() {
        ConcurrencyLimiter limiter = limiter(1, 1).build();
        Set<Thread> threads = new HashSet<>();

        for (int i = 0; i < 8; i++) {
            Permit held = limiter.acquire();
            CompletableFuture<Thread> resumed = limiter.callAsync(() -> completedFuture(Thread.currentThread()));
            held.close();
            Thread thread = resultOf(resumed);
            threads.add(thread);
            eventually().until(() -> LockSupport.getBlocker(thread) != null);
        }

        assertThat(threads).hasSize(1);
        Leaks.assertNone(limiter);
    }

    @Test
    void interruptThatOneJobLeavesDoesNotReachTheNext() {
        Executor oneThread = new OnDemandThreads(1, 1, Thread::new);
        CompletableFuture<Boolean> nextIsQueued = new CompletableFuture<>();
        oneThread.execute(() -> {
            nextIsQueued.join();
            Thread.currentThread().interrupt();
        });

        CompletableFuture<Boolean> interrupted = CompletableFuture.supplyAsync(Thread::interrupted, oneThread);
        nextIsQueued.complete(true);

        assertThat(resultOf(interrupted)).isFalse();
    }

    private ConcurrencyLimiter.Builder shortOfThreads(ConcurrencyLimiter.Builder builder) {
        ((TimeSettings) builder).timer(new LimiterThreads(task -> new Thread(task) {
            @Override
            public synchronized void start() {
                if (failingStarts.getAndDecrement() > 0) {
                    throw new OutOfMemoryError("unable to create native thread");
                }
                setDaemon(true);
                super.start();
            }
        }));
        return builder;
    }
}
