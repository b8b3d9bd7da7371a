package io.github.concurrencylimiter;

import java.time.Duration;
import java.util.Arrays;

/** A limiter's settings and counts at one moment. Immutable. The totals count from the limiter's creation. */
public final class LimiterStats {

    private final Settings settings;
    private final int running;
    private final int waiting;
    private final long admitted;
    private final long cancelled;
    private final long[] rejectedByReason;

    LimiterStats(Settings settings, int running, int waiting, long admitted, long cancelled, long[] rejectedByReason) {
        this.settings = settings;
        this.running = running;
        this.waiting = waiting;
        this.admitted = admitted;
        this.cancelled = cancelled;
        this.rejectedByReason = rejectedByReason;
    }

    /** The limit in force. It differs from {@link #maxConcurrent()} only on an adaptive limiter. */
    public int limit() {
        return settings.limit();
    }

    /** The configured limit, or the ceiling of an adaptive one. */
    public int maxConcurrent() {
        return settings.maxConcurrent();
    }

    /** How many calls may wait. */
    public int queueSize() {
        return settings.queueSize();
    }

    /** How long a call may wait. */
    public Duration queueTimeout() {
        return settings.queueTimeout();
    }

    /** The calls that hold a permit. After the limit shrinks this can be above it, until enough of them end. */
    public int running() {
        return running;
    }

    /** The calls in the queue. */
    public int waiting() {
        return waiting;
    }

    /** The calls that were given a permit. */
    public long admitted() {
        return admitted;
    }

    /** The calls that their callers withdrew from the queue. */
    public long cancelled() {
        return cancelled;
    }

    /** The calls that were rejected, for any reason. */
    public long rejected() {
        return Arrays.stream(rejectedByReason).sum();
    }

    /** The calls that were rejected for this reason. */
    public long rejected(Rejection.Reason reason) {
        return rejectedByReason[Counters.indexOf(reason)];
    }

    @Override
    public String toString() {
        return running + " of " + limit() + " running, " + waiting + " of " + queueSize() + " waiting, " + admitted
                + " admitted, " + rejected() + " rejected, " + cancelled + " cancelled";
    }
}
