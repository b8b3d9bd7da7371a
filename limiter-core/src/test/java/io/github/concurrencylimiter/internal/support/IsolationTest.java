package io.github.concurrencylimiter.internal.support;

import static io.github.concurrencylimiter.testing.ExecutorFixture.await;
import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.Leaks;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What one limiter's calls, or one caller, cannot do to others. */
@SuppressWarnings("FutureReturnValueIgnored")
class IsolationTest {

    /** More than a limiter has threads for resuming calls. */
    private static final int STUCK_CALLS = 8 + Runtime.getRuntime().availableProcessors();

    private final Semaphore unstick = new Semaphore(0);

    @AfterEach
    void releaseStuckThreads() {
        unstick.release(STUCK_CALLS);
    }

    @Test
    void tasksThatBlockAfterTheirWaitDelayNoOtherLimiter() {
        ConcurrencyLimiter troubled = limiter(0, STUCK_CALLS).build();
        CountDownLatch stuck = new CountDownLatch(8);
        for (int i = 0; i < STUCK_CALLS; i++) {
            troubled.callAsync(() -> completedFuture(block(stuck)));
        }
        troubled.setMaxConcurrent(STUCK_CALLS);
        await(stuck);

        assertThatAnotherLimiterTimesOutAndResumes();

        releaseStuckThreads();
        Leaks.assertNone(troubled);
    }

    @Test
    void resumeExecutorThatBlocksOnATimeoutDelaysNoOtherLimiter() {
        CountDownLatch stuck = new CountDownLatch(1);
        ConcurrencyLimiter troubled = limiter(0, 1)
                .queueTimeout(Duration.ofMillis(1))
                .resumeOn(call -> block(stuck))
                .build();
        troubled.acquireAsync();
        await(stuck);

        assertThatAnotherLimiterTimesOutAndResumes();
    }

    @Test
    void callThatWaitedHasItsCallersClassLoaderAndNoThreadKeepsIt() {
        ConcurrencyLimiter limiter = limiter(0, 1).build();

        WeakReference<ClassLoader> loader = Caller.start(() -> {
                    ClassLoader own = new ClassLoader() {};
                    Thread.currentThread().setContextClassLoader(own);
                    CompletableFuture<Boolean> hasIt = limiter.callAsync(() ->
                            completedFuture(own.equals(Thread.currentThread().getContextClassLoader())));
                    limiter.setMaxConcurrent(1);
                    assertThat(resultOf(hasIt)).as("has its caller's loader").isTrue();
                    return new WeakReference<>(own);
                })
                .get();

        // Sooner than an idle thread ends, which would free the loader too.
        eventually().atMost(Duration.ofSeconds(8)).until(() -> {
            System.gc();
            return loader.refersTo(null);
        });
        Leaks.assertNone(limiter);
    }

    private boolean block(CountDownLatch stuck) {
        stuck.countDown();
        unstick.acquireUninterruptibly();
        return true;
    }

    private static void assertThatAnotherLimiterTimesOutAndResumes() {
        ConcurrencyLimiter other = limiter(0, 2).build();
        CompletableFuture<String> granted = other.callAsync(() -> completedFuture("ran"));
        other.setQueueTimeout(Duration.ofMillis(1));

        assertThat(resultOf(other.<Reason>callAsync(() -> null, rejection -> completedFuture(rejection.reason()))))
                .isEqualTo(Reason.TIMEOUT);
        other.setMaxConcurrent(1);

        assertThat(resultOf(granted)).isEqualTo("ran");
        Leaks.assertNone(other);
    }
}
