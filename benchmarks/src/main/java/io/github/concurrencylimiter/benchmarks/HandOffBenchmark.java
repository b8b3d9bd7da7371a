package io.github.concurrencylimiter.benchmarks;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.infra.Blackhole;

/** Eight threads that take turns at two permits, in order of arrival and with a bounded wait. */
@Threads(8)
public class HandOffBenchmark extends Measured {

    private static final int LIMIT = 2;
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** Our limiter, with a place for every thread. */
    @State(Scope.Benchmark)
    public static class Ours {
        final ConcurrencyLimiter limiter = MeteredApplication.limiter(LIMIT, 8);
    }

    private final Semaphore semaphore = new Semaphore(LIMIT, true);
    private final Bulkhead resilience4j = Bulkhead.of(
            "measured",
            BulkheadConfig.custom()
                    .maxConcurrentCalls(LIMIT)
                    .maxWaitDuration(PATIENCE)
                    .build());
    private final dev.failsafe.Bulkhead<Integer> failsafe = dev.failsafe.Bulkhead.of(LIMIT);

    @Benchmark
    public void limiter(Ours ours) {
        ours.limiter.run(HandOffBenchmark::work);
    }

    @Benchmark
    public void semaphore() throws InterruptedException {
        if (semaphore.tryAcquire(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            work();
            semaphore.release();
        }
    }

    @Benchmark
    public void resilience4j() {
        resilience4j.executeRunnable(HandOffBenchmark::work);
    }

    @Benchmark
    public void failsafe() throws InterruptedException {
        failsafe.acquirePermit(PATIENCE);
        work();
        failsafe.releasePermit();
    }

    private static void work() {
        Blackhole.consumeCPU(100);
    }
}
