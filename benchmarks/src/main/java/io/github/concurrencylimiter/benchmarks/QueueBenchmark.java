package io.github.concurrencylimiter.benchmarks;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** What one waiter costs while the queue stays at a given length. */
public class QueueBenchmark extends Measured {

    /** A full limiter with a long queue, whose waiters resume on the benchmark's thread. */
    @State(Scope.Benchmark)
    public static class Crowd {
        @Param({"10000", "100000"})
        int waiters;

        final Queue<Runnable> resumed = new ArrayDeque<>();
        final ConcurrencyLimiter limiter =
                patient().maxConcurrent(1).resumeOn(resumed::add).build();
        final List<CompletableFuture<Permit>> waiting = new ArrayList<>();
        final SplittableRandom random = new SplittableRandom(1);
        Permit held = limiter.acquire();
        int oldest;

        @Setup
        public void fill() {
            while (waiting.size() < waiters) {
                waiting.add(limiter.acquireAsync());
            }
        }
    }

    /** A limiter that lets nothing in, with a long queue that outlasts the newcomers. */
    @State(Scope.Benchmark)
    public static class Stuck {
        @Param({"10000", "100000"})
        int waiters;

        final ConcurrencyLimiter limiter = patient().maxConcurrent(0).build();

        @Setup
        public void fill() {
            enqueue(limiter, waiters);
            limiter.setQueueTimeout(Duration.ofNanos(1));
        }
    }

    /** A limiter with free permits, and a long queue behind one key whose share is taken. */
    @State(Scope.Benchmark)
    public static class NoisyKey {
        @Param({"5000", "50000"})
        int waiters;

        final ConcurrencyLimiter limiter = patient()
                .maxConcurrent(10)
                .maxConcurrentPerKey(1)
                .queueSizePerKey(Integer.MAX_VALUE)
                .build();
        final Limiter quiet = limiter.forKey("quiet");

        @Setup
        public void fill() {
            enqueue(limiter.forKey("noisy"), waiters + 1);
        }
    }

    /** One joins the queue, and the oldest is admitted. */
    @Benchmark
    public void queueAndAdmit(Crowd crowd) {
        CompletableFuture<Permit> next = crowd.waiting.set(crowd.oldest, crowd.limiter.acquireAsync());
        crowd.oldest = (crowd.oldest + 1) % crowd.waiters;
        crowd.held.close();
        crowd.resumed.remove().run();
        crowd.held = next.join();
    }

    /** One joins the queue, and one from anywhere in it is cancelled. */
    @Benchmark
    public boolean queueAndCancel(Crowd crowd) {
        return crowd.waiting
                .set(crowd.random.nextInt(crowd.waiters), crowd.limiter.acquireAsync())
                .cancel(false);
    }

    /** One joins the queue, and the timer rejects it. Most of this is waking the timer and the resume pool. */
    @Benchmark
    public Boolean queueAndTimeOut(Stuck stuck) {
        return stuck.limiter
                .callAsync(
                        () -> CompletableFuture.completedFuture(true),
                        rejection -> CompletableFuture.completedFuture(false))
                .join();
    }

    /** A call under another key, whose release must not walk the noisy key's waiters. */
    @Benchmark
    public void releaseBesideNoisyKey(NoisyKey keys) {
        keys.quiet.acquire().close();
    }

    private static ConcurrencyLimiter.Builder patient() {
        return ConcurrencyLimiter.builder("measured")
                .queueSize(Integer.MAX_VALUE)
                .queueTimeout(Duration.ofHours(1));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // These calls are meant to wait for ever.
    private static void enqueue(Limiter limiter, int calls) {
        for (int i = 0; i < calls; i++) {
            limiter.acquireAsync();
        }
    }
}
