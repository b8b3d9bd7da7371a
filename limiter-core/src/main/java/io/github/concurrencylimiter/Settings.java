package io.github.concurrencylimiter;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** What can change while a limiter runs. It is replaced whole, so one read gives values that belong together. */
record Settings(int limit, int maxConcurrent, int queueSize, Duration queueTimeout) {

    /** The timeout of a queue whose waiters never time out. */
    static final Duration FOREVER = Duration.ofNanos(Long.MAX_VALUE);

    static Settings fixed(int maxConcurrent, int queueSize, Duration queueTimeout) {
        return new Settings(maxConcurrent, maxConcurrent, queueSize, queueTimeout);
    }

    Settings withLimit(int limit, int maxConcurrent) {
        return new Settings(limit, maxConcurrent, queueSize, queueTimeout);
    }

    Settings withQueue(int queueSize, Duration queueTimeout) {
        return new Settings(limit, maxConcurrent, queueSize, queueTimeout);
    }

    boolean mayQueue() {
        return queueSize > 0 && !queueTimeout.isZero();
    }

    /** Saturates, where {@link Duration#toNanos} would throw. */
    long timeoutNanos() {
        return TimeUnit.NANOSECONDS.convert(queueTimeout);
    }
}
