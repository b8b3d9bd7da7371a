package io.github.concurrencylimiter;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * What a {@link ConcurrencyLimiter} and a {@link LimitedExecutor} have in common: they can be watched and changed while
 * they run. An executor's tasks are its calls.
 *
 * <p>Thread-safe. Not for implementing: methods may be added.
 */
public interface LimiterControl {

    /** The name given to the builder. */
    String name();

    /** The settings and counts at this moment. */
    LimiterStats stats();

    /** The calls that hold permits, oldest first. Empty unless they are {@linkplain #setTrackHolders tracked}. */
    List<Holder> holders();

    /** The settings at this moment. */
    LimiterSettings settings();

    /**
     * Changes several settings in one step, without blocking. No call sees a part of the change, and if the function
     * throws, nothing changes. The function is called again if another change came between.
     *
     * <pre>{@code
     * orders.update(settings -> settings.withMaxConcurrent(20).withObserveOnly(false));
     * }</pre>
     *
     * @return the settings that were replaced
     * @throws IllegalArgumentException if a value is refused, or the function gives another limiter's settings
     */
    LimiterSettings update(UnaryOperator<LimiterSettings> change);

    /**
     * Changes the limit, or the ceiling of an adaptive limit, without blocking. Growing admits waiters at once. Shrinking
     * lets running calls finish.
     *
     * @throws IllegalArgumentException if it is negative, below the floor of an adaptive limit, or above 0 but not
     *     above the reserves
     */
    default void setMaxConcurrent(int maxConcurrent) {
        update(settings -> settings.withMaxConcurrent(maxConcurrent));
    }

    /**
     * Changes the size of the queue, without blocking. Waiters keep their places when it shrinks.
     *
     * @throws IllegalArgumentException if it is negative
     */
    default void setQueueSize(int queueSize) {
        update(settings -> settings.withQueueSize(queueSize));
    }

    /** Switches the tracking of holders on or off. Calls that were already running are not listed. */
    default void setTrackHolders(boolean trackHolders) {
        update(settings -> settings.withTrackHolders(trackHolders));
    }

    /** Tells the listener of rejections and finished waits from now on. Adding it again does nothing. */
    void addListener(LimiterListener listener);

    /** Stops telling the listener. Does nothing if it was not added. */
    void removeListener(LimiterListener listener);
}
