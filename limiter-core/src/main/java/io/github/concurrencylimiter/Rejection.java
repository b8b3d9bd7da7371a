package io.github.concurrencylimiter;

import java.io.Serializable;
import java.time.Duration;
import java.util.Objects;

/** Why one call was turned away. Immutable, and cheap: it has no stack trace, and never holds the call's key. */
public final class Rejection implements Serializable {

    /** The causes of a rejection. More may be added. */
    public enum Reason {
        /** No permit was free, and the call could not wait: the queue was full, or it was not allowed to. */
        FULL,
        /** The call's key already had its share of running and waiting calls. */
        KEY_FULL,
        /** The call waited as long as it may. */
        TIMEOUT,
        /** A newer call took its place in a full queue. */
        EVICTED,
        /** The call had to wait, and its thread was interrupted. The thread's flag is still set. */
        INTERRUPTED,
        /** The executor was shut down. */
        SHUTDOWN,
        /** The store that holds a shared limit could not be reached. */
        UNAVAILABLE
    }

    private static final long serialVersionUID = 1L;
    private static final int UNKNOWN = -1;

    private final String limiterName;
    private final Reason reason;
    private final long waitedNanos;
    private final int running;
    private final int limit;
    private final int waiting;
    private final int queueSize;

    Rejection(String limiterName, Reason reason, long waitedNanos, int running, int limit, int waiting, int queueSize) {
        this.limiterName = limiterName;
        this.reason = reason;
        this.waitedNanos = waitedNanos;
        this.running = running;
        this.limit = limit;
        this.waiting = waiting;
        this.queueSize = queueSize;
    }

    /** Makes a rejection with which to test a fallback. */
    public static Rejection of(String limiterName, Reason reason) {
        Objects.requireNonNull(limiterName, "limiterName");
        Objects.requireNonNull(reason, "reason");
        return new Rejection(limiterName, reason, 0, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN);
    }

    /** The limiter or executor that rejected the call. */
    public String limiterName() {
        return limiterName;
    }

    /** Why it did. */
    public Reason reason() {
        return reason;
    }

    /** How long the call was in the queue; zero if it never was. */
    public Duration waited() {
        return Duration.ofNanos(waitedNanos);
    }

    /** A sentence for a log, such as {@code Limiter 'orders' is full: 8 of 8 running, 8 of 8 waiting}. */
    public String message() {
        String cause = "Limiter '" + limiterName + "' " + cause();
        if (running == UNKNOWN) {
            return cause;
        }
        return cause + ": " + running + " of " + limit + " running, " + waiting + " of " + queueSize + " waiting";
    }

    boolean hadQueue() {
        return queueSize > 0;
    }

    private String cause() {
        return switch (reason) {
            case FULL -> "is full";
            case KEY_FULL -> "is full for this key";
            case TIMEOUT -> "had no permit within " + waited().toMillis() + " ms";
            case EVICTED -> "gave this call's place to a newer one";
            case INTERRUPTED -> "could not let an interrupted thread wait";
            case SHUTDOWN -> "is shut down";
            case UNAVAILABLE -> "cannot reach the store of its shared limit";
        };
    }

    @Override
    public String toString() {
        return message();
    }
}
