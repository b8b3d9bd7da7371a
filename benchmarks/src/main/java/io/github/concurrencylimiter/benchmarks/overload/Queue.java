package io.github.concurrencylimiter.benchmarks.overload;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.QueueOrder;
import java.time.Duration;

/** A limiter's queue settings. */
record Queue(QueueOrder order, int size, int timeoutMillis) {

    static final Queue NONE = new Queue(QueueOrder.FAIR, 0, 0);

    static Queue newestFirst(int timeoutMillis) {
        return new Queue(QueueOrder.NEWEST_FIRST, 100, timeoutMillis);
    }

    static Queue fair(int size, int timeoutMillis) {
        return new Queue(QueueOrder.FAIR, size, timeoutMillis);
    }

    ConcurrencyLimiter.Builder limiter(int maxConcurrent) {
        return ConcurrencyLimiter.builder("backend")
                .maxConcurrent(maxConcurrent)
                .queueOrder(order)
                .queueSize(size)
                .queueTimeout(Duration.ofMillis(timeoutMillis));
    }

    String label() {
        String name = order == QueueOrder.FAIR ? "fair" : "newest first";
        return size == 0 ? "no queue" : name + ", " + size + " places, " + timeoutMillis + " ms";
    }
}
