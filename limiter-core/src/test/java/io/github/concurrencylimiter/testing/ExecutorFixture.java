package io.github.concurrencylimiter.testing;

import static io.github.concurrencylimiter.testing.Leaks.PATIENCE;
import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.SaturationPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Builds a test's executors, and afterwards shows that each has its whole capacity and terminates. */
@Timeout(120)
@SuppressWarnings("FutureReturnValueIgnored")
public abstract class ExecutorFixture {

    public final CountDownLatch release = new CountDownLatch(1);
    public final List<String> ran = new CopyOnWriteArrayList<>();
    public final List<Throwable> uncaught = new CopyOnWriteArrayList<>();

    private final List<LimitedExecutor> executors = new ArrayList<>();
    private final List<ExecutorService> pools = new ArrayList<>();
    private final Thread.UncaughtExceptionHandler usualHandler = Thread.getDefaultUncaughtExceptionHandler();

    public static LimitedExecutor.Builder executor(int maxConcurrent, int queueSize) {
        return LimitedExecutor.builder("mail").maxConcurrent(maxConcurrent).queueSize(queueSize);
    }

    public LimitedExecutor build(LimitedExecutor.Builder builder) {
        LimitedExecutor executor = builder.build();
        executors.add(executor);
        return executor;
    }

    /** An executor whose one worker is busy until {@link #release}. */
    public LimitedExecutor busy(int queueSize, SaturationPolicy policy) {
        return occupy(build(executor(1, queueSize).saturationPolicy(policy)));
    }

    public LimitedExecutor occupy(LimitedExecutor executor) {
        CountDownLatch started = new CountDownLatch(1);
        executor.execute(() -> {
            started.countDown();
            await(release);
        });
        await(started);
        return executor;
    }

    /** A pool with no queue and no thread to spare. */
    public ThreadPoolExecutor exactPool(int threads) {
        return closedAfterwards(new ThreadPoolExecutor(threads, threads, 0, SECONDS, new SynchronousQueue<>()));
    }

    public <T extends ExecutorService> T closedAfterwards(T pool) {
        pools.add(pool);
        return pool;
    }

    /** A decorator that hides what kind of task it wraps. */
    public static Runnable wrapped(Runnable task) {
        return () -> task.run();
    }

    public Runnable task(String name) {
        return () -> ran.add(name);
    }

    /** Returns once the call is parked, which on an otherwise still executor means that it waits for a task or room. */
    public static <T> Caller<T> blocked(Callable<T> call) {
        Caller<T> caller = Caller.start(call);
        eventually().until(() -> LockSupport.getBlocker(caller.thread()) != null);
        return caller;
    }

    /** An interrupt ends the wait, and leaves the flag set. */
    public static void await(CountDownLatch latch) {
        try {
            assertThat(latch.await(PATIENCE.toSeconds(), SECONDS)).as("latch").isTrue();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    public void finish(LimitedExecutor executor) {
        release.countDown();
        Leaks.assertIdle(executor::stats);
    }

    @BeforeEach
    public void catchUncaught() {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> uncaught.add(failure));
    }

    @AfterEach
    public void nothingLeaked() throws InterruptedException {
        try {
            for (LimitedExecutor executor : executors) {
                finish(executor);
                if (!executor.isShutdown()) {
                    assertWholeCapacity(executor);
                    executor.shutdown();
                }
                assertThat(executor.awaitTermination(PATIENCE.toSeconds(), SECONDS))
                        .as("terminated")
                        .isTrue();
            }
            assertThat(uncaught).isEmpty();
        } finally {
            Thread.setDefaultUncaughtExceptionHandler(usualHandler);
            executors.forEach(ExecutorService::shutdownNow);
            pools.forEach(ExecutorService::shutdownNow);
        }
    }

    /** Fills it: exactly the limit runs, and exactly the queue's size waits. */
    private static void assertWholeCapacity(LimitedExecutor executor) {
        LimiterStats before = executor.stats();
        CountDownLatch started = new CountDownLatch(before.limit());
        CountDownLatch end = new CountDownLatch(1);
        try {
            for (int i = 0; i < before.limit() + before.queueSize(); i++) {
                executor.execute(() -> {
                    started.countDown();
                    await(end);
                });
            }
            await(started);
            LimiterStats full = executor.stats();
            assertThat(List.of(full.running(), full.waiting())).containsExactly(before.limit(), before.queueSize());
            assertThat(full.rejected()).isEqualTo(before.rejected());
        } finally {
            end.countDown();
        }
    }
}
