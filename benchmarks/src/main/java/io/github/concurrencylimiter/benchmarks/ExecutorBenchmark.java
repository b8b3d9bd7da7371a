package io.github.concurrencylimiter.benchmarks;

import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.SaturationPolicy;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/**
 * The time per task that runs, while a producer submits as fast as it can to 4 workers and a queue of 100. A task that
 * is dropped or refused earns nothing.
 */
@OperationsPerInvocation(ExecutorBenchmark.TASKS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters.
public class ExecutorBenchmark extends Measured {

    static final int TASKS = 2_000;
    private static final int WORKERS = 4;
    private static final int QUEUE = 100;
    private static final int SUBMISSIONS_PER_LOOK = 20;

    /** What is measured: our executor, or the JDK's with either of its bounded queues. */
    public enum Pool {
        LIMITER,
        JDK_ARRAY_QUEUE,
        JDK_LINKED_QUEUE
    }

    /** One executor and the count of its tasks that ran. */
    @State(Scope.Benchmark)
    public static class Saturated {
        @Param
        SaturationPolicy policy;

        @Param
        Pool pool;

        /** In JMH's tokens: an empty task, and one of a few microseconds. */
        @Param({"0", "2000"})
        int work;

        final LongAdder ran = new LongAdder();
        final Runnable task = () -> {
            Blackhole.consumeCPU(work);
            ran.increment();
        };
        ExecutorService executor;

        @Setup
        public void start() {
            executor = switch (pool) {
                case LIMITER ->
                    LimitedExecutor.builder("measured")
                            .maxConcurrent(WORKERS)
                            .queueSize(QUEUE)
                            .saturationPolicy(policy)
                            .build();
                case JDK_ARRAY_QUEUE -> threadPool(new ArrayBlockingQueue<>(QUEUE), policy);
                case JDK_LINKED_QUEUE -> threadPool(new LinkedBlockingQueue<>(QUEUE), policy);
            };
        }

        @TearDown
        public void stop() {
            executor.shutdownNow();
        }
    }

    @Benchmark
    public void execute(Saturated load, Blackhole refusals) {
        long enough = load.ran.sum() + TASKS;
        while (load.ran.sum() < enough) {
            for (int i = 0; i < SUBMISSIONS_PER_LOOK; i++) {
                try {
                    load.executor.execute(load.task);
                } catch (RejectedExecutionException refusal) {
                    refusals.consume(refusal);
                }
            }
        }
    }

    private static ExecutorService threadPool(BlockingQueue<Runnable> queue, SaturationPolicy policy) {
        RejectedExecutionHandler handler = switch (policy) {
            case ABORT -> new ThreadPoolExecutor.AbortPolicy();
            case DISCARD -> new ThreadPoolExecutor.DiscardPolicy();
            case DISCARD_OLDEST -> new ThreadPoolExecutor.DiscardOldestPolicy();
            case CALLER_RUNS -> new ThreadPoolExecutor.CallerRunsPolicy();
            case BLOCK -> ExecutorBenchmark::putInQueue;
        };
        return new ThreadPoolExecutor(WORKERS, WORKERS, 0, TimeUnit.SECONDS, queue, handler);
    }

    /** The JDK has no blocking policy. This is the usual stand-in. */
    private static void putInQueue(Runnable task, ThreadPoolExecutor pool) {
        try {
            pool.getQueue().put(task);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new RejectedExecutionException(interrupted);
        }
    }
}
