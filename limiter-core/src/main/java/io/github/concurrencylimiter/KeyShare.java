package io.github.concurrencylimiter;

import org.jspecify.annotations.Nullable;

/** What one key may have of a limiter: so many running calls, and so many more. */
record KeyShare(int maxConcurrent, @Nullable Integer queueSize) {

    static final KeyShare NONE = new KeyShare(0, 0);

    boolean exists() {
        return maxConcurrent > 0;
    }

    /** The most running and waiting calls of one key, taken together. */
    long mostCalls(int limiterQueueSize) {
        return (long) maxConcurrent + (queueSize != null ? queueSize : Math.min(maxConcurrent, limiterQueueSize));
    }
}
