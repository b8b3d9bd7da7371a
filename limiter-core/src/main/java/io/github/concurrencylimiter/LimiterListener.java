package io.github.concurrencylimiter;

import java.time.Duration;

/**
 * Hears of rejections and finished waits. A call that is admitted at once tells nobody, so that it stays cheap.
 *
 * <p>A listener is called outside any lock, from many threads at once, and delays the call that it hears of. What it
 * throws is logged, and reaches neither the call nor the other listeners. Methods may be added, with defaults.
 */
public interface LimiterListener {

    /** A call was rejected. Its fallback has not run yet. */
    default void onRejected(Rejection rejection) {}

    /** A call left the queue: admitted, rejected or cancelled. */
    default void onWaitFinished(String limiterName, Duration waited) {}
}
