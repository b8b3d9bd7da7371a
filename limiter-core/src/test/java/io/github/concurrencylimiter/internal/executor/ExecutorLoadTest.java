package io.github.concurrencylimiter.internal.executor;

import static io.github.concurrencylimiter.SaturationPolicy.ABORT;
import static io.github.concurrencylimiter.SaturationPolicy.BLOCK;
import static io.github.concurrencylimiter.SaturationPolicy.CALLER_RUNS;
import static io.github.concurrencylimiter.SaturationPolicy.DISCARD;
import static io.github.concurrencylimiter.SaturationPolicy.DISCARD_OLDEST;
import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.SaturationPolicy;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.ExecutorFixture;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A million tasks from several producers: each ran once, or was dropped and counted, or its submitter was told. */
@Tag("stress")
class ExecutorLoadTest extends ExecutorFixture {

    private static final int TASKS = 1_000_000;
    private static final int PRODUCERS = 4;
    private static final int WORKERS = 4;
    private static final int QUEUE = 256;

    private final RuntimeException taskFailure = new IllegalStateException("a task's own failure");

    private final AtomicIntegerArray runs = new AtomicIntegerArray(TASKS);
    private final boolean[] refused = new boolean[TASKS];
    private final Future<?>[] futures = new Future<?>[TASKS];
    private final Set<Thread> producers = ConcurrentHashMap.newKeySet();
    private final AtomicInteger onWorkers = new AtomicInteger();
    private final AtomicInteger ranOnProducers = new AtomicInteger();
    private final AtomicInteger failuresReported = new AtomicInteger();
    private volatile boolean limitExceeded;

    @ParameterizedTest
    @EnumSource
    void millionTasksOnOwnThreads(SaturationPolicy policy) {
        accountForEveryTask(policy, executor(WORKERS, QUEUE));
    }

    @ParameterizedTest
    @EnumSource
    void millionTasksOnAnExactlySizedPoolWithASynchronousQueue(SaturationPolicy policy) {
        accountForEveryTask(policy, executor(WORKERS, QUEUE).runOn(exactPool(WORKERS)));
    }

    private void accountForEveryTask(SaturationPolicy policy, LimitedExecutor.Builder builder) {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> report(failure));
        LimitedExecutor executor = build(builder.saturationPolicy(policy));
        List<Caller<Integer>> callers = IntStream.range(0, PRODUCERS)
                .mapToObj(first -> Caller.start(() -> produce(executor, first)))
                .toList();
        // The workers are held until then, so that every run reaches its policy.
        eventually()
                .until(() -> policy == BLOCK
                        ? executor.stats().waiting() == QUEUE
                        : executor.stats().rejected() > 0);
        release.countDown();
        int told = callers.stream().mapToInt(caller -> caller.result().join()).sum();
        finish(executor);

        int ranOnce = 0;
        int dropped = 0;
        int failuresWithoutFuture = 0;
        for (int id = 0; id < TASKS; id++) {
            int times = runs.get(id);
            Future<?> future = futures[id];
            if (times > (refused[id] ? 0 : 1)
                    || (future != null && (!future.isDone() || future.isCancelled() != (times == 0)))) {
                throw new AssertionError(
                        "Task " + id + " ran " + times + " times, refused " + refused[id] + ", " + future);
            }
            ranOnce += times;
            dropped += times == 0 && !refused[id] ? 1 : 0;
            failuresWithoutFuture += future == null && fails(id) ? times : 0;
        }
        LimiterStats stats = executor.stats();
        assertThat(stats.admitted()).isEqualTo(ranOnce - ranOnProducers.get());
        assertThat(stats.rejected()).isEqualTo(dropped + told + ranOnProducers.get());
        assertThat(stats.admitted() + stats.rejected()).isEqualTo(TASKS);
        assertThat(told > 0).as("submitters told").isEqualTo(policy == ABORT);
        assertThat(dropped > 0).as("tasks dropped").isEqualTo(policy == DISCARD || policy == DISCARD_OLDEST);
        assertThat(ranOnProducers.get() > 0).as("callers ran").isEqualTo(policy == CALLER_RUNS);
        assertThat(failuresReported).hasValue(failuresWithoutFuture);
        assertThat(limitExceeded).isFalse();
    }

    /** Gives how many submissions were refused. */
    private int produce(LimitedExecutor executor, int first) {
        producers.add(Thread.currentThread());
        SplittableRandom random = new SplittableRandom(first);
        int told = 0;
        for (int next = first; next < TASKS; next += PRODUCERS) {
            int id = next;
            try {
                if (random.nextBoolean()) {
                    futures[id] = executor.submit(() -> work(id));
                } else {
                    executor.execute(() -> work(id));
                }
            } catch (CallRejectedException rejected) {
                refused[id] = true;
                told++;
            } catch (IllegalStateException ranHere) {
                report(ranHere);
            }
            if (random.nextInt(QUEUE) == 0) {
                // So that the queue both fills and empties, again and again.
                giveWorkersATurn();
            }
        }
        return told;
    }

    @SuppressWarnings("ThreadPriorityCheck")
    private static void giveWorkersATurn() {
        Thread.yield();
    }

    private void work(int id) {
        runs.incrementAndGet(id);
        if (producers.contains(Thread.currentThread())) {
            ranOnProducers.incrementAndGet();
        } else {
            if (onWorkers.incrementAndGet() > WORKERS) {
                limitExceeded = true;
            }
            if (release.getCount() > 0) {
                await(release);
            }
            onWorkers.decrementAndGet();
        }
        if (fails(id)) {
            throw taskFailure;
        }
    }

    private static boolean fails(int id) {
        return id % 7 == 0;
    }

    private void report(Throwable failure) {
        if (taskFailure.equals(failure)) {
            failuresReported.incrementAndGet();
        } else {
            uncaught.add(failure);
        }
    }
}
