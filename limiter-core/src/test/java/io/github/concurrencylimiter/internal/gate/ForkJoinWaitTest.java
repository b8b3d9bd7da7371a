package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.testing.Leaks.PATIENCE;
import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.fixtures.ChildJvm;
import io.github.concurrencylimiter.testing.ExecutorFixture;
import io.github.concurrencylimiter.testing.Leaks;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Calls that wait on the threads of a {@link ForkJoinPool}. */
class ForkJoinWaitTest {

    @Test
    void waitersDoNotUseUpTheCommonPool(@TempDir Path folder) throws Exception {
        String threeThreads = "-Djava.util.concurrent.ForkJoinPool.common.parallelism=3";

        assertThat(ChildJvm.run(folder, PATIENCE.multipliedBy(3), threeThreads, EightCalls.class.getName()))
                .contains("8 admitted, 0 rejected, 0 running, 0 waiting");
    }

    @Test
    void callWaitsAlsoIfThePoolMayNotAddAThread() {
        ForkJoinPool oneThread = new ForkJoinPool(
                1, ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, false, 1, 1, 1, null, 1, SECONDS);
        ConcurrencyLimiter limiter = limiter(1, 1).build();
        Permit held = limiter.acquire();

        CompletableFuture<String> call = CompletableFuture.supplyAsync(() -> limiter.call(() -> "ran"), oneThread);
        eventually()
                .until(() -> oneThread.getRunningThreadCount() == 0
                        && limiter.stats().waiting() == 1);
        held.close();

        assertThat(resultOf(call)).isEqualTo("ran");
        oneThread.shutdown();
        Leaks.assertNone(limiter);
    }

    static final class EightCalls {
        public static void main(String[] arguments) throws Exception {
            ConcurrencyLimiter limiter =
                    limiter(1, 8).queueTimeout(Duration.ofSeconds(15)).build();
            Permit held = limiter.acquire();
            CountDownLatch ended = new CountDownLatch(8);
            for (int i = 0; i < 8; i++) {
                ForkJoinPool.commonPool().execute(() -> {
                    limiter.run(EightCalls::needThePool, rejection -> {});
                    ended.countDown();
                });
            }
            eventually().until(() -> limiter.stats().waiting() >= 3);
            held.close();
            ended.await();
            var stats = limiter.stats();
            System.out.printf(
                    "%s admitted, %s rejected, %s running, %s waiting%n",
                    stats.admitted() - 1, stats.rejected(), stats.running(), stats.waiting());
        }

        private static void needThePool() {
            CountDownLatch done = new CountDownLatch(1);
            ForkJoinPool.commonPool().execute(done::countDown);
            ExecutorFixture.await(done);
        }
    }
}
