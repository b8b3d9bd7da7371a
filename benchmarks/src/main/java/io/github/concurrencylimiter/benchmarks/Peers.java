package io.github.concurrencylimiter.benchmarks;

import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limit.FixedLimit;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** The other limiters, each with a fixed limit, no queue, no meters, and otherwise its defaults. */
final class Peers {

    final CasCounter counter;
    final Semaphore semaphore;
    final Bulkhead resilience4j;
    final dev.failsafe.Bulkhead<Integer> failsafe;
    final Limiter<String> netflix;

    Peers(int limit) {
        counter = new CasCounter(limit);
        semaphore = new Semaphore(limit);
        resilience4j = Bulkhead.of(
                "measured", BulkheadConfig.custom().maxConcurrentCalls(limit).build());
        failsafe = dev.failsafe.Bulkhead.of(limit);
        netflix = SimpleLimiter.newBuilder().limit(FixedLimit.of(limit)).build();
    }

    /** The floor: the least that any limiter must do. */
    static final class CasCounter {
        private final AtomicInteger running = new AtomicInteger();
        private final int limit;

        CasCounter(int limit) {
            this.limit = limit;
        }

        boolean tryAcquire() {
            for (int seen = running.get(); seen < limit; seen = running.get()) {
                if (running.compareAndSet(seen, seen + 1)) {
                    return true;
                }
            }
            return false;
        }

        void release() {
            running.decrementAndGet();
        }
    }
}
