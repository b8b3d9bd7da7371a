package io.github.concurrencylimiter.internal.adaptive;

/**
 * When routine probes are due. They fall on round multiples of the clock, so that limiters which share a backend drain
 * its queue together, and none takes the others' calls for the baseline.
 */
final class ProbeSchedule {

    /** About 9 s. Periods are powers of two, so that a longer one's probes meet a shorter one's. */
    private static final long SHORTEST_PERIOD_NANOS = 1L << 33;
    /** About a minute. A slower service measures too roughly for one probe to be trusted for longer. */
    private static final long LONGEST_RELAXED_PERIOD_NANOS = 1L << 36;
    /** A probe's step gives up about half of the throughput, so this keeps its cost under 2%. */
    private static final int STEPS_IN_A_PERIOD = 64;
    /** What a probe costs a healthy backend is all loss, so this keeps it under 0.4%. */
    private static final int STEPS_IN_A_PERIOD_WITH_NO_QUEUE = 256;
    /** A baseline that no probe has confirmed is checked this many times sooner. */
    private static final int URGENCY = 4;

    private long period = SHORTEST_PERIOD_NANOS;
    private long due;

    /** Tells whether a probe is due, once for each period. */
    boolean takeTurn(long now) {
        if (now < due) {
            return false;
        }
        restart(now);
        return true;
    }

    void restart(long now) {
        due = nextMultiple(now, period);
    }

    void onProbeEnded(long now, long stepNanos, Probe.Finding finding) {
        int steps = finding == Probe.Finding.NO_QUEUE ? STEPS_IN_A_PERIOD_WITH_NO_QUEUE : STEPS_IN_A_PERIOD;
        period = Math.max(SHORTEST_PERIOD_NANOS, steps * Long.highestOneBit(stepNanos));
        if (finding == Probe.Finding.OLD_BASELINE && period < LONGEST_RELAXED_PERIOD_NANOS) {
            period *= 2;
        }
        // One measurement can be off by chance, and a baseline that is too low keeps the limit from rising.
        long wait = finding == Probe.Finding.NEW_BASELINE ? Math.max(SHORTEST_PERIOD_NANOS, period / URGENCY) : period;
        // A multiple may be just ahead, when there is nothing new to learn yet.
        due = nextMultiple(now + period / URGENCY, wait);
    }

    private static long nextMultiple(long now, long step) {
        return (Math.floorDiv(now, step) + 1) * step;
    }
}
