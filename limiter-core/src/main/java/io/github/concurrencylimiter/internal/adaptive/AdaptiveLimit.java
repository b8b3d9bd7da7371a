package io.github.concurrencylimiter.internal.adaptive;

import io.github.concurrencylimiter.internal.gate.LimitRule;

/**
 * Finds the limit at which the backend is busy but not overloaded: samples in, limit out.
 *
 * <p>A backend shows overload in one of two ways. It queues, which {@link LatencyLimit} sees as rising latency, or it
 * refuses, which {@link RefusalLimit} is told. The lower of their two limits holds, and both start at the ceiling.
 *
 * <p>Nothing in this package is thread-safe or reads a clock. All times are nanoseconds.
 */
public final class AdaptiveLimit implements LimitRule {

    /** Shorter pauses are common in a healthy service, for instance for garbage collection. */
    private static final long SHORTEST_STALL_NANOS = 1_000_000_000;
    /** A slow service has stalled only when no call has ended in the time of several. */
    private static final int TURNOVERS_IN_A_STALL = 4;

    private final LatencyLimit byLatency;
    private final RefusalLimit byRefusals;

    private long lastProgress;
    private long stallNanos = SHORTEST_STALL_NANOS;

    public AdaptiveLimit(int min, int max) {
        byLatency = new LatencyLimit(min, max);
        byRefusals = new RefusalLimit(min, max);
    }

    @Override
    public int limit() {
        return Math.min(byLatency.limit(), byRefusals.limit());
    }

    @Override
    public void setMax(int max) {
        byLatency.setMax(max);
        byRefusals.setMax(max);
    }

    @Override
    public void onArrival(long now, int running, int weight) {
        byLatency.onArrival(now, running, weight);
        long needed = (long) running + Math.min(weight, limit());
        if (needed <= limit()) {
            lastProgress = now;
        } else if (now - lastProgress > stallNanos) {
            // Hung calls must not hold a limit that refusals have lowered for good. One more may try, ever less often.
            lastProgress = now;
            stallNanos *= 2;
            byRefusals.raiseTo(needed);
        }
    }

    @Override
    public void onFinished(long admittedAt, long now, int running, int permits, Ending ending) {
        lastProgress = now;
        stallNanos = Math.max(SHORTEST_STALL_NANOS, (long) (TURNOVERS_IN_A_STALL * byLatency.turnoverNanos()));
        if (ending == Ending.OVERLOADED) {
            byRefusals.onRefused(admittedAt, now, running);
        } else {
            Sample call = new Sample(Math.max(1, now - admittedAt), running, permits, ending == Ending.FAILED);
            byRefusals.onAccepted(call.highestFilledLimit());
            byLatency.onFinished(now, call);
        }
    }
}
