package io.github.concurrencylimiter;

import io.github.concurrencylimiter.spi.PermitStore;
import java.time.Duration;
import java.util.concurrent.Executor;

/**
 * Lets so many calls run at once, so many wait for a bounded time, and rejects the rest.
 *
 * <pre>{@code
 * ConcurrencyLimiter orders = ConcurrencyLimiter.builder("orders").maxConcurrent(8).queueSize(8).build();
 * Receipt receipt = orders.call(() -> place(order), rejection -> Receipt.later(rejection.reason()));
 * }</pre>
 *
 * <p>Every call ends in exactly one of admitted, rejected or cancelled, and is counted once. A limiter owns no thread
 * and needs no closing.
 *
 * <p>Thread-safe. Not for implementing: methods may be added.
 */
public interface ConcurrencyLimiter extends Limiter {

    /**
     * Starts to describe a limiter.
     *
     * @param name what messages and meters call it
     * @throws IllegalArgumentException if the name is blank or has control characters
     */
    static Builder builder(String name) {
        return new LimiterBuilder(name);
    }

    /** The name given to the builder. */
    String name();

    /**
     * A view whose calls also count against the key's share. Keys compare by {@code equals}, and are remembered only
     * while they have calls running or waiting.
     *
     * @throws IllegalArgumentException if the key is null, or is of a kind that the permit store cannot share
     * @throws IllegalStateException if this limiter has no {@linkplain Builder#maxConcurrentPerKey share per key}
     */
    Limiter forKey(Object key);

    /** The settings and counts at this moment. */
    LimiterStats stats();

    /**
     * Changes the limit, or the ceiling of an adaptive limit, without blocking. Growing admits waiters at once. Shrinking
     * lets running calls finish.
     *
     * @throws IllegalArgumentException if it is negative, or below the floor of an adaptive limit
     */
    void setMaxConcurrent(int maxConcurrent);

    /**
     * Changes the size of the queue, without blocking. Waiters keep their places when it shrinks.
     *
     * @throws IllegalArgumentException if it is negative
     */
    void setQueueSize(int queueSize);

    /**
     * Changes the longest wait, for calls that start to wait from now on.
     *
     * @throws IllegalArgumentException if it is negative
     */
    void setQueueTimeout(Duration queueTimeout);

    /** Tells the listener of rejections and finished waits from now on. Adding it again does nothing. */
    void addListener(LimiterListener listener);

    /** Stops telling the listener. Does nothing if it was not added. */
    void removeListener(LimiterListener listener);

    /**
     * The settings of a limiter. A bad one throws {@link IllegalArgumentException}, which names the limiter, the setting
     * and the value: at once, or from {@link #build()} when two settings do not fit together.
     *
     * <p>Not thread-safe. Not for implementing: methods may be added.
     */
    interface Builder {

        /** How many calls may run at once. Required; 0 lets nothing in. */
        Builder maxConcurrent(int maxConcurrent);

        /** How many calls may wait. The default is 0. Nothing is allocated ahead of need. */
        Builder queueSize(int queueSize);

        /** How long a call may wait. The default is 30 seconds; zero never waits. */
        Builder queueTimeout(Duration queueTimeout);

        /** Which waiter goes next. The default is {@link QueueOrder#FAIR}. */
        Builder queueOrder(QueueOrder queueOrder);

        /** How many calls may run at once under {@linkplain ConcurrencyLimiter#forKey one key}; at least 1. */
        Builder maxConcurrentPerKey(int maxConcurrentPerKey);

        /**
         * How many calls one key may have beyond its share. The default is the smaller of that share and the current
         * queue size. It needs {@link #maxConcurrentPerKey}.
         */
        Builder queueSizePerKey(int queueSizePerKey);

        /**
         * Whether the limiter moves its limit between {@link #minConcurrent} and {@link #maxConcurrent}, from the latency
         * and throughput that it sees. The default is false.
         */
        Builder adaptive(boolean adaptive);

        /** The floor of an adaptive limit; at least 1, which is the default. It needs {@link #adaptive}. */
        Builder minConcurrent(int minConcurrent);

        /**
         * Where an async call that had to wait goes on. The default is a small shared pool of daemon threads that end
         * when idle. If the executor throws, or runs the task inline, the call's future fails and its permit comes back.
         */
        Builder resumeOn(Executor executor);

        /**
         * Makes the limit, and the share per key, hold across every JVM that uses the same store. Queues, stats and
         * setters stay per JVM. A store serves one limiter, which cannot be {@link #adaptive}.
         */
        Builder permitStore(PermitStore store);

        /** Makes a new limiter with these settings. */
        ConcurrencyLimiter build();
    }
}
