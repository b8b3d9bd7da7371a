package io.github.concurrencylimiter.benchmarks;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeExecutor;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Threads;

/** An empty task that is admitted, through each library's way to run a task. */
public abstract class CallBenchmark extends Measured {

    /** Nobody contends. */
    @Threads(1)
    public static class OneThread extends CallBenchmark {}

    /** Both cores contend for one limiter. */
    @Threads(2)
    public static class TwoThreads extends CallBenchmark {}

    /** Our limiter with permits to spare. Only the benchmarks that name it start an application. */
    @State(Scope.Benchmark)
    public static class Ours {
        final ConcurrencyLimiter limiter = MeteredApplication.limiter(100, 100);
    }

    private final Peers peers = new Peers(100);
    private final FailsafeExecutor<Integer> failsafe = Failsafe.with(peers.failsafe);

    @Benchmark
    public Integer limiter(Ours ours) {
        return ours.limiter.call(() -> 1, rejection -> 0);
    }

    @Benchmark
    public Integer resilience4j() {
        return peers.resilience4j.executeSupplier(() -> 1);
    }

    @Benchmark
    public Integer failsafe() {
        return failsafe.get(() -> 1);
    }
}
