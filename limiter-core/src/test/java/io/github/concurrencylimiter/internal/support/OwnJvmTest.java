package io.github.concurrencylimiter.internal.support;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.fixtures.ChildJvm;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.ManualExecutor;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What shows only in a whole JVM: that it exits, and that a small heap is enough. */
class OwnJvmTest {

    @TempDir
    Path folder;

    @Test
    void jvmExitsAfterOneWaiterTimedOutAndWhileAnotherStillWaits() throws Exception {
        assertThat(ChildJvm.run(folder, Leaks.PATIENCE, Waits.class.getName()))
                .contains("TIMEOUT, 1 waiting, kept alive by [main]");
    }

    @Test
    void twoMillionKeysPassThroughA64MegabyteHeap() throws Exception {
        assertThat(ChildJvm.run(folder, Duration.ofMinutes(3), "-Xmx64m", ManyKeys.class.getName()))
                .contains("800000 admitted, 800000 rejected, 400000 cancelled, 0 running, 0 waiting");
    }

    static final class Waits {
        public static void main(String[] arguments) {
            ConcurrencyLimiter limiter = limiter(0, 2).build();
            CompletableFuture<Permit> unused = limiter.acquireAsync();
            limiter.setQueueTimeout(Duration.ofMillis(1));
            Object reason = limiter.callAsync(() -> null, rejection -> completedFuture(rejection.reason()))
                    .join();
            System.out.printf(
                    "%s, %s waiting, kept alive by %s%n",
                    reason,
                    limiter.stats().waiting(),
                    Thread.getAllStackTraces().keySet().stream()
                            .filter(thread -> !thread.isDaemon())
                            .map(Thread::getName)
                            .toList());
        }
    }

    /** Keys end in five ways, and those of any one way would fill the heap if they stayed. */
    static final class ManyKeys {
        private static final String PADDING = "x".repeat(200);

        private static int keys;

        public static void main(String[] arguments) {
            ManualExecutor resume = new ManualExecutor();
            ConcurrencyLimiter limiter = limiter(1, 1)
                    .maxConcurrentPerKey(1)
                    .queueOrder(QueueOrder.NEWEST_FIRST)
                    .resumeOn(resume)
                    .build();
            while (keys < 2_000_000) {
                newKey(limiter).run(() -> {
                    newKey(limiter).tryAcquire().ifPresent(Permit::close);
                    call(newKey(limiter)).cancel(false);
                    CompletableFuture<?> unusedEvicted = call(newKey(limiter));
                    CompletableFuture<?> unusedGranted = call(newKey(limiter));
                });
                resume.runAll();
            }
            LimiterStats stats = limiter.stats();
            System.out.printf(
                    "%s admitted, %s rejected, %s cancelled, %s running, %s waiting%n",
                    stats.admitted(), stats.rejected(), stats.cancelled(), stats.running(), stats.waiting());
        }

        private static Limiter newKey(ConcurrencyLimiter limiter) {
            return limiter.forKey(keys++ + PADDING);
        }

        private static CompletableFuture<Boolean> call(Limiter view) {
            // Or it would borrow the permit of the call around it.
            return view.within(CallScope.empty())
                    .callAsync(() -> completedFuture(true), rejection -> completedFuture(false));
        }
    }
}
