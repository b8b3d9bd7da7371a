package io.github.concurrencylimiter.benchmarks;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The heap that one waiting async call retains, with its future and its timeout. */
final class WaiterSize {

    private static final int WAITERS = 100_000;

    private WaiterSize() {}

    static double bytes() {
        ConcurrencyLimiter limiter = ConcurrencyLimiter.builder("measured")
                .maxConcurrent(0)
                .queueSize(WAITERS)
                .queueTimeout(Duration.ofHours(1))
                .build();
        List<CompletableFuture<Boolean>> calls = new ArrayList<>(WAITERS);
        long before = heapInUse();
        while (calls.size() < WAITERS) {
            calls.add(limiter.callAsync(() -> CompletableFuture.completedFuture(true)));
        }
        double bytes = (double) (heapInUse() - before) / limiter.stats().waiting();
        calls.forEach(call -> call.cancel(false));
        return bytes;
    }

    private static long heapInUse() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }
}
