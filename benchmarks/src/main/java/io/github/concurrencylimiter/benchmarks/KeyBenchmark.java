package io.github.concurrencylimiter.benchmarks;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import java.time.Duration;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** A call under one key, whose admission and release must not walk the long queue behind another key. */
public class KeyBenchmark extends Measured {

    @Param({"5000", "50000"})
    int waiters;

    private final ConcurrencyLimiter limiter = ConcurrencyLimiter.builder("measured")
            .maxConcurrent(10)
            .queueSize(Integer.MAX_VALUE)
            .queueTimeout(Duration.ofHours(1))
            .maxConcurrentPerKey(1)
            .queueSizePerKey(Integer.MAX_VALUE)
            .build();

    @Setup
    @SuppressWarnings("FutureReturnValueIgnored") // These calls are meant to wait for ever.
    public void flood() {
        for (int call = 0; call <= waiters; call++) {
            limiter.forKey("noisy").acquireAsync();
        }
    }

    @Benchmark
    public Integer callBesideNoisyKey() {
        return limiter.forKey("quiet").call(() -> 1);
    }
}
