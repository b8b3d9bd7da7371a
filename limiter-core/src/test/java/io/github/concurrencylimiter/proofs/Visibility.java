package io.github.concurrencylimiter.proofs;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** The jcstress cases: at a limit of 1, two calls increment a plain field. Any outcome not listed is forbidden. */
public final class Visibility {

    private Visibility() {}

    /** Neither waits, so only the lock-free path orders the two. */
    @JCStressTest
    @State
    @Outcome(
            id = {"1, 2", "2, 1"},
            expect = ACCEPTABLE,
            desc = "The second holder saw the first one's write")
    @Outcome(
            id = {"1, 0", "0, 1"},
            expect = ACCEPTABLE,
            desc = "One was rejected")
    public static class WithoutTheLock {
        private final ConcurrencyLimiter limiter = limiter(1, 0).build();
        private int written;

        @Actor
        public void call(II_Result result) {
            result.r1 = limiter.call(() -> ++written, rejection -> 0);
        }

        @Actor
        public void tryAcquire(II_Result result) {
            limiter.tryAcquire().ifPresent(permit -> {
                result.r2 = ++written;
                permit.close();
            });
        }
    }

    /** One takes the lock-free path if it can, and the other, having a key, never does. Either may wait. */
    @JCStressTest
    @State
    @Outcome(
            id = {"1, 2", "2, 1"},
            expect = ACCEPTABLE,
            desc = "The second holder saw the first one's write")
    public static class ThroughTheQueue {
        private final ConcurrencyLimiter limiter =
                limiter(1, 1).maxConcurrentPerKey(1).build();
        private int written;

        @Actor
        public void call(II_Result result) {
            result.r1 = limiter.call(() -> ++written);
        }

        @Actor
        public void callAsyncUnderAKey(II_Result result) {
            result.r2 = limiter.forKey("a")
                    .callAsync(() -> completedFuture(++written))
                    .join();
        }
    }
}
