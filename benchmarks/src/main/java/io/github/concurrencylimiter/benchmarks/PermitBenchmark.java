package io.github.concurrencylimiter.benchmarks;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Threads;

/** Taking a free permit without waiting, and giving it back. */
public abstract class PermitBenchmark extends Measured {

    /** Nobody contends. */
    @Threads(1)
    public static class OneThread extends PermitBenchmark {}

    /** Both cores contend for one limiter. */
    @Threads(2)
    public static class TwoThreads extends PermitBenchmark {}

    private final Peers peers = new Peers(100);

    @Benchmark
    public void limiter(CallBenchmark.Ours ours) {
        ours.limiter.tryAcquire().orElseThrow().close();
    }

    @Benchmark
    public void casCounter() {
        require(peers.counter.tryAcquire());
        peers.counter.release();
    }

    @Benchmark
    public void semaphore() {
        require(peers.semaphore.tryAcquire());
        peers.semaphore.release();
    }

    @Benchmark
    public void resilience4j() {
        require(peers.resilience4j.tryAcquirePermission());
        peers.resilience4j.onComplete();
    }

    @Benchmark
    public void failsafe() {
        require(peers.failsafe.tryAcquirePermit());
        peers.failsafe.releasePermit();
    }

    @Benchmark
    public void netflix() {
        peers.netflix.acquire("").orElseThrow().onIgnore();
    }

    private static void require(boolean admitted) {
        if (!admitted) {
            throw new IllegalStateException("A permit should have been free");
        }
    }
}
