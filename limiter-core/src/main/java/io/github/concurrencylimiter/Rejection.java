package io.github.concurrencylimiter;

import io.github.concurrencylimiter.internal.gate.Reports;
import io.github.concurrencylimiter.internal.gate.Reports.Load;
import io.github.concurrencylimiter.internal.gate.Settings;
import java.io.Serializable;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Why one call was turned away. Immutable, and cheap: it has no stack trace. */
public final class Rejection implements Serializable {

    /** The causes of a rejection. More may be added. */
    public enum Reason {
        /** No permit was free, and the call could not wait: the queue was full, or it was not allowed to. */
        FULL,
        /** The call's key had used up its share, and the call could not wait for it. */
        KEY_FULL,
        /** The call waited as long as it may. */
        TIMEOUT,
        /** A newer call took its place in a full queue, by its priority or by the queue's order. */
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
    private final transient @Nullable Object key;
    private final Priority priority;
    private final int withheld;
    private final @Nullable Integer clusterRunning;

    Rejection(
            String limiterName,
            Reason reason,
            @Nullable Object key,
            Priority priority,
            int withheld,
            long waitedNanos,
            Load load) {
        this.limiterName = limiterName;
        this.reason = reason;
        this.key = key;
        this.priority = priority;
        this.withheld = withheld;
        this.waitedNanos = waitedNanos;
        this.running = load.running();
        this.limit = load.settings().limit();
        this.waiting = load.waiting();
        this.queueSize = load.settings().queueSize();
        this.clusterRunning = load.clusterRunning() == Reports.NO_CLUSTER_COUNT ? null : load.clusterRunning();
    }

    /** Makes a rejection with which to test a fallback. */
    public static Rejection of(String limiterName, Reason reason) {
        Objects.requireNonNull(limiterName, "limiterName");
        Objects.requireNonNull(reason, "reason");
        Load unknown = new Load(Settings.of(0, 0, Duration.ZERO), UNKNOWN, 0, Reports.NO_CLUSTER_COUNT);
        return new Rejection(limiterName, reason, null, Priority.NORMAL, 0, 0, unknown);
    }

    /** The limiter or executor that rejected the call. */
    public String limiterName() {
        return limiterName;
    }

    /** Why it did. */
    public Reason reason() {
        return reason;
    }

    /** The call's key, if it had one. It may be a secret, so it is in no message, and is lost in serialization. */
    public Optional<Object> key() {
        return Optional.ofNullable(key);
    }

    /** The priority of the call. */
    public Priority priority() {
        return priority;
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
        String permits = clusterRunning == null
                ? running + " of " + limit + " running"
                : clusterRunning + " of " + limit + " running in the cluster (" + running + " here)";
        String reserved = withheld == 0 ? "" : ", " + withheld + " reserved for priorities above " + priority;
        return cause + ": " + permits + reserved + ", " + waiting + " of " + queueSize + " waiting";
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
