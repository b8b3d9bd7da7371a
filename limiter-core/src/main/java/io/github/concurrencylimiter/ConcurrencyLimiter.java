package io.github.concurrencylimiter;

import io.github.concurrencylimiter.spi.PermitStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets at most N calls run at once, lets a bounded number wait for a bounded time, and rejects the rest.
 *
 * <pre>{@code
 * ConcurrencyLimiter orders = ConcurrencyLimiter.builder("orders").maxConcurrent(8).queueSize(8).build();
 * Receipt receipt = orders.call(() -> place(order), rejection -> Receipt.later(rejection.reason()));
 * }</pre>
 *
 * <p>Every call ends in exactly one of admitted, rejected or cancelled, and is counted once. A limiter needs no
 * closing: the few threads that it may start are daemons, and end when idle.
 *
 * <p>Thread-safe. Not for implementing: methods may be added.
 */
public interface ConcurrencyLimiter extends Limiter, LimiterControl {

    /**
     * Starts to describe a limiter.
     *
     * @param name what messages and meters call it
     * @throws IllegalArgumentException if the name is blank or has control characters
     */
    static Builder builder(String name) {
        return new LimiterBuilder(name);
    }

    /**
     * The keys that have the most calls in this JVM, running and waiting together, the most first. It holds up other
     * calls for a time that grows with {@code n}, and hardly with the number of keys.
     *
     * @param n how many to give at most
     * @throws IllegalArgumentException if that is negative
     */
    List<KeyUsage> topKeys(int n);

    /**
     * Changes the share of every key to which {@link Builder#keyShare} gives no other, without blocking. Growing admits
     * waiters at once. Shrinking lets running calls finish.
     *
     * @throws IllegalArgumentException if it is below 1, or the limiter was built with no share
     */
    default void setMaxConcurrentPerKey(int maxConcurrentPerKey) {
        update(settings -> settings.withMaxConcurrentPerKey(maxConcurrentPerKey));
    }

    /**
     * Changes the limit on every JVM that shares it, and on those that start later. This waits for the permit store.
     *
     * <p>The change replaces this JVM's {@link LimiterStats#maxConcurrent}, and shows as {@link LimiterStats#limit}. A JVM
     * with another {@code maxConcurrent} passes it over. A change to {@code maxConcurrent} itself removes it.
     *
     * @throws IllegalArgumentException if {@link #setMaxConcurrent} would refuse the number
     * @throws IllegalStateException if the limiter has no permit store, or the change could not be stored. Nothing has
     *     changed then.
     */
    void setClusterMaxConcurrent(int maxConcurrent);

    /**
     * Changes the longest wait, for calls that start to wait from now on.
     *
     * @throws IllegalArgumentException if it is negative
     */
    default void setQueueTimeout(Duration queueTimeout) {
        update(settings -> settings.withQueueTimeout(queueTimeout));
    }

    /**
     * Switches {@linkplain Builder#observeOnly observe-only} on, which admits all who wait, or off, which is like
     * shrinking the limit.
     *
     * @throws IllegalArgumentException if it is true, and the limit is adaptive
     */
    default void setObserveOnly(boolean observeOnly) {
        update(settings -> settings.withObserveOnly(observeOnly));
    }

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

        /** How many calls may run at once under {@linkplain Limiter#forKey one key}; at least 1. */
        Builder maxConcurrentPerKey(int maxConcurrentPerKey);

        /**
         * How many calls one key may have beyond its share. The default is the smaller of that share and the current
         * queue size. It needs {@link #maxConcurrentPerKey}.
         */
        Builder queueSizePerKey(int queueSizePerKey);

        /**
         * Gives a key a share of its own. Null means {@link #maxConcurrentPerKey}, which this needs, and 0 refuses the
         * key. It is asked on each call, outside any lock, and the latest answer holds for the key. What it throws reaches
         * the caller, and that call is not counted.
         */
        Builder keyShare(Function<Object, @Nullable Integer> keyShare);

        /**
         * Keeps the last free permits for {@code HIGH} calls, or those before them for {@code NORMAL} and {@code HIGH}
         * calls. They are idle while no such call comes. The reserves together must be below {@link #maxConcurrent}
         * unless that is 0, and below {@link #minConcurrent} if the limit is adaptive.
         * Not with {@link QueueOrder#UNFAIR}.
         */
        Builder reserve(Priority priority, int permits);

        /**
         * Whether every call is admitted at once, and those beyond the limits are only {@linkplain
         * LimiterStats#wouldReject counted}. The default is false. Not with {@link #adaptive}. With a permit store, a
         * call still awaits the store's answer.
         */
        Builder observeOnly(boolean observeOnly);

        /** Whether running calls are listed as {@linkplain ConcurrencyLimiter#holders holders}. The default is false. */
        Builder trackHolders(boolean trackHolders);

        /**
         * Logs one warning, with a stack trace, for a call that has held its permit this long and still holds it: at most
         * five a minute. It turns {@link #trackHolders} on.
         */
        Builder warnIfHeldFor(Duration duration);

        /**
         * Whether the limiter moves its limit between {@link #minConcurrent} and {@link #maxConcurrent}, from the latency
         * and throughput that it sees. The default is false.
         */
        Builder adaptive(boolean adaptive);

        /** The floor of an adaptive limit; at least 1, which is the default. It needs {@link #adaptive}. */
        Builder minConcurrent(int minConcurrent);

        /**
         * Where an async call that had to wait goes on. The default is a small pool of this limiter's own, whose daemon
         * threads end when idle. If the executor throws, or runs the task inline, the call's future fails and its permit comes back.
         */
        Builder resumeOn(Executor executor);

        /**
         * Makes the limit, and the share per key, hold across every JVM that uses the same store. Queues, stats and
         * setters stay per JVM, but for {@link ConcurrencyLimiter#setClusterMaxConcurrent}. A store serves one limiter, which cannot be {@link #adaptive}.
         */
        Builder permitStore(PermitStore store);

        /** Checks the settings as {@link #build()} does, and gives them without making a limiter. */
        LimiterSettings settings();

        /** Makes a new limiter with these settings. */
        ConcurrencyLimiter build();
    }
}
