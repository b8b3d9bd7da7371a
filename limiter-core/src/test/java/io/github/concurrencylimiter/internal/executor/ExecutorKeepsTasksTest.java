package io.github.concurrencylimiter.internal.executor;

import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.SaturationPolicy;
import io.github.concurrencylimiter.fixtures.CapturedLog;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.Effort;
import io.github.concurrencylimiter.testing.ExecutorFixture;
import io.github.concurrencylimiter.testing.Limiters;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An executor runs what it has accepted or says that it will not, and accepts nothing once it is shut down. */
class ExecutorKeepsTasksTest extends ExecutorFixture {

    @Test
    void acceptedTasksOutlastALimitThatIsHigherThanThePoolHasThreads() throws Exception {
        LimitedExecutor executor = occupy(occupy(build(executor(2, 1000).runOn(exactPool(2)))));
        List<Future<Integer>> queued = IntStream.range(0, 1000)
                .mapToObj(number -> executor.submit(() -> number))
                .toList();

        executor.setMaxConcurrent(3);
        assertThat(queued).noneMatch(Future::isDone);
        finish(executor);

        for (int number = 0; number < queued.size(); number++) {
            assertThat(queued.get(number).get()).isEqualTo(number);
        }
        executor.shutdown();
    }

    @Test
    void taskThatFoundNoThreadStartsOnceThePoolHasOne() {
        ThreadPoolExecutor pool = exactPool(1);
        LimitedExecutor executor = occupy(build(executor(1, 1).runOn(pool)));
        CountDownLatch started = new CountDownLatch(1);
        executor.execute(started::countDown);
        executor.setMaxConcurrent(2);

        pool.setMaximumPoolSize(2);

        await(started);
        executor.shutdown();
    }

    @ParameterizedTest
    @EnumSource
    void whoeverSeesThatItIsShutDownIsRefused(SaturationPolicy policy) {
        for (int round = 0; round < Effort.of(100, 3000); round++) {
            LimitedExecutor executor = executor(1, 1).saturationPolicy(policy).build();
            Caller<Boolean> closing = Caller.start(() -> {
                executor.shutdown();
                return true;
            });
            while (!executor.isShutdown()) {
                Thread.onSpinWait();
            }

            assertThatThrownBy(() -> executor.execute(task("late"))).isInstanceOf(RejectedExecutionException.class);
            closing.get();
        }
        assertThat(ran).isEmpty();
    }

    @Test
    void closeAtALimitOfZeroCancelsTheQueuedTasksAndSaysSo() {
        LimitedExecutor executor = busy(2, SaturationPolicy.ABORT);
        Future<?> queued = executor.submit(task("queued"));
        executor.setMaxConcurrent(0);

        try (CapturedLog log = Limiters.captureLog()) {
            // By reflection, since JDK 17's ExecutorService has no close().
            Caller<Object> closing =
                    Caller.start(() -> executor.getClass().getMethod("close").invoke(executor));
            eventually().until(executor::isShutdown);
            assertThat(queued).as("while a task runs").isNotDone();
            release.countDown();
            resultOf(closing.result());

            assertThat(log.lines()).anyMatch(line -> line.contains("closed at a limit of 0, and dropped 1 task"));
        }
        assertThat(queued).isCancelled();
        assertThat(executor.isTerminated()).isTrue();
    }
}
