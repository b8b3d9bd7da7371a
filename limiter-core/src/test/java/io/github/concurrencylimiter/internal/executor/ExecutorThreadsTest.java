package io.github.concurrencylimiter.internal.executor;

import static io.github.concurrencylimiter.SaturationPolicy.ABORT;
import static io.github.concurrencylimiter.SaturationPolicy.BLOCK;
import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.SaturationPolicy;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.ExecutorFixture;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.ManualExecutor;
import io.github.concurrencylimiter.testing.Outcomes;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@SuppressWarnings("FutureReturnValueIgnored")
class ExecutorThreadsTest extends ExecutorFixture {

    private static final InheritableThreadLocal<String> TENANT = new InheritableThreadLocal<>();

    private final RejectedExecutionException refusal = new RejectedExecutionException("no thread");
    private final AtomicBoolean refusing = new AtomicBoolean(true);
    private final Executor unreliable = worker -> {
        if (refusing.get()) {
            throw refusal;
        }
        new Thread(worker, "borrowed").start();
    };

    @Test
    void ownThreadIsNamedInheritsNothingAndEndsWhenIdle() throws Exception {
        LimitedExecutor executor = build(executor(1, 0));
        Caller<Future<Thread>> daemonSubmitter = Caller.start(() -> {
            TENANT.set("acme");
            return executor.submit(() -> {
                ran.add("tenant " + TENANT.get() + ", daemon "
                        + Thread.currentThread().isDaemon());
                return Thread.currentThread();
            });
        });

        Thread worker = daemonSubmitter.get().get();

        assertThat(worker.getName()).isEqualTo("mail-1");
        assertThat(ran).containsExactly("tenant null, daemon false");
        eventually().until(() -> !worker.isAlive());
    }

    @Test
    void everyBurstGetsAllItsThreadsAndNoMore() throws InterruptedException {
        LimitedExecutor executor = build(executor(4, 0).saturationPolicy(BLOCK));
        Set<Thread> threads = ConcurrentHashMap.newKeySet();

        for (int burst = 0; burst < 300; burst++) {
            CountDownLatch together = new CountDownLatch(4);
            for (int i = 0; i < 4; i++) {
                executor.execute(() -> {
                    threads.add(Thread.currentThread());
                    together.countDown();
                    await(together);
                });
            }
            await(together);
        }

        assertThat(threads.stream().filter(Thread::isAlive)).hasSizeLessThanOrEqualTo(4);
    }

    @Test
    void hugeLimitStartsNoThreadWhileOneIsFree() throws Exception {
        LimitedExecutor executor =
                build(executor(Integer.MAX_VALUE, Integer.MAX_VALUE).saturationPolicy(BLOCK));
        Thread first = executor.submit(Thread::currentThread).get();
        eventually().until(() -> first.getState() == Thread.State.TIMED_WAITING || !first.isAlive());

        Thread second = executor.submit(Thread::currentThread).get();

        assertThat(second.equals(first) || !first.isAlive()).isTrue();
        executor.shutdown();
    }

    @Test
    void shrinkingLetsRunningTasksFinishAndGrowingStartsQueuedOnes() {
        LimitedExecutor executor = busy(2, ABORT);
        executor.setMaxConcurrent(0);
        executor.execute(task("a"));
        release.countDown();
        eventually().until(() -> executor.stats().running() == 0);
        assertThat(ran).isEmpty();

        executor.setMaxConcurrent(3);

        finish(executor);
        assertThat(ran).containsExactly("a");
    }

    @ParameterizedTest
    @EnumSource
    void refusalReachesTheSubmitterAndThePermitComesBack(SaturationPolicy policy) {
        LimitedExecutor executor = build(executor(1, 1).saturationPolicy(policy).runOn(unreliable));

        for (int i = 0; i < 3; i++) {
            assertThatThrownBy(() -> executor.execute(task("a"))).isSameAs(refusal);
        }
        assertThat(ran).isEmpty();
        refusing.set(false);
    }

    @Test
    void failureToStartAThreadReachesTheSubmitter() {
        Error failure = new OutOfMemoryError("unable to create native thread");
        LimitedExecutor executor = build(executor(1, 0).runOn(worker -> {
            throw failure;
        }));

        assertThatThrownBy(() -> executor.execute(task("a"))).isSameAs(failure);
        executor.shutdown();
    }

    @Test
    void refusalFailsAQueuedFutureAndTasksWithNoneStillRun() {
        LimitedExecutor executor = build(executor(0, 3).saturationPolicy(BLOCK).runOn(unreliable));
        executor.execute(task("plain"));
        Future<?> future = executor.submit(task("submitted"));
        CompletableFuture<String> outOfReach =
                CompletableFuture.supplyAsync(() -> Thread.currentThread().getName(), executor);

        executor.setMaxConcurrent(1);

        assertThatThrownBy(future::get).hasCause(refusal);
        assertThat(Outcomes.resultOf(outOfReach)).startsWith("mail-");
        assertThat(ran).containsExactly("plain");
        refusing.set(false);
    }

    @Test
    void poolThatThrowsAndStillRunsTheWorkerRunsNoRefusedTask() {
        ManualExecutor threads = new ManualExecutor();
        LimitedExecutor executor = build(executor(1, 0).runOn(worker -> {
            threads.execute(worker);
            throw refusal;
        }));

        assertThatThrownBy(() -> executor.execute(task("a"))).isSameAs(refusal);
        threads.runAll();

        assertThat(ran).isEmpty();
        executor.shutdown();
    }

    @Test
    void exactlySizedPoolNeverRefuses() throws Exception {
        ThreadPoolExecutor pool = exactPool(1);
        LimitedExecutor executor = build(executor(1, 0).saturationPolicy(BLOCK).runOn(pool));

        for (int i = 0; i < 500; i++) {
            executor.submit(() -> "a").get();
        }

        executor.shutdownNow();
        assertThat(executor.stats().admitted()).isEqualTo(500);
        assertThat(pool.isShutdown()).isFalse();
    }

    @Test
    void poolThatGoesOnRefusingIsNotRetriedForever() throws Exception {
        LimitedExecutor executor = build(executor(1, 0).runOn(unreliable));
        refusing.set(false);
        executor.submit(task("a")).get();
        Leaks.assertIdle(executor::stats);
        refusing.set(true);

        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> executor.execute(task("b"))).isSameAs(refusal);

        assertThat(Thread.interrupted()).isTrue();
        refusing.set(false);
    }

    @Test
    void poolThatRunsInlineLeavesTheSubmittersInterruptAsItWas() {
        LimitedExecutor executor = build(executor(1, 0).runOn(Runnable::run));

        executor.execute(() -> Thread.currentThread().interrupt());
        assertThat(Thread.interrupted()).isFalse();
        Thread.currentThread().interrupt();
        executor.execute(() -> ran.add("interrupted " + Thread.interrupted()));
        assertThat(Thread.interrupted()).isTrue();

        assertThat(ran).containsExactly("interrupted false");
        executor.shutdown();
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void runsOnVirtualThreads() throws Exception {
        ExecutorService virtual = closedAfterwards((ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null));
        LimitedExecutor executor = build(executor(2_000, 10).runOn(virtual));

        Thread worker = executor.submit(Thread::currentThread).get();

        assertThat(Thread.class.getMethod("isVirtual").invoke(worker)).isEqualTo(true);
    }
}
