package io.github.concurrencylimiter.internal.adaptive;

/**
 * Moves a limit by small steps, one for each window: up while latency is close to the baseline, and down when it is not.
 * It trusts the baseline, and says when its steps suggest that it should not.
 */
final class LimitController {

    /** The slowdown that is tolerated: a short queue, which keeps the backend from idling between calls. */
    private static final double TOLERANCE = 0.06;
    /** More is tolerated at a small limit, which evens out the shares of limiters with one backend. */
    private static final double SMALL_LIMIT_TOLERANCE = 0.15;

    /** The share of the error that one window corrects. More would chase noise. */
    private static final double GAIN = 0.25;
    /** About a tenth. Larger falls are left to a probe, which can tell whether they help. */
    private static final double LARGEST_DECREASE = 0.1;
    /** About a half, which bounds the queue that one step too many can cause. */
    private static final double LARGEST_INCREASE = 0.4;
    /** The limit rises only to this multiple of what is used, since nothing is known of more. */
    private static final double HEADROOM = 1.5;

    /** This many clearly slow windows in a row show that decreases do not help. One with a long queue counts as half of them. */
    private static final int SLOW_WINDOWS_BEFORE_PROBE = 6;
    /** So does a limit that has crept down to this share of its highest value. */
    private static final double FALL_BEFORE_PROBE = 0.6;

    private static final int TINY = 4;
    private static final long PATIENCE_NANOS = 30_000_000_000L;

    private final int min;
    /** Its fraction carries small steps over, so that a limit of 2 can be 3 for a part of the time. */
    private double limit;

    private double highest;
    /** Windows in a row that were fast (positive) or clearly slow (negative). */
    private int streak;

    private long lastNotSlow;

    LimitController(int min, double limit) {
        this.min = min;
        this.limit = Math.max(min, limit);
    }

    int limit() {
        return (int) limit;
    }

    void lowerTo(double wanted) {
        limit = Math.max(min, Math.min(limit, wanted));
    }

    void undoDecreases() {
        limit = Math.max(limit, highest);
    }

    /** Judges the limit afresh from here. */
    void restart(long now) {
        lastNotSlow = now;
        streak = 0;
        highest = limit;
    }

    /** Takes one step, and tells whether the baseline now needs a probe. */
    boolean step(long now, SampleWindow window, Latencies baseline) {
        Latencies seen = window.latencies();
        double tolerance = TOLERANCE + SMALL_LIMIT_TOLERANCE / Math.sqrt(limit);
        double excess = seen.slowdownFrom(baseline) - tolerance;
        boolean clearlySlow = excess > seen.marginOfError(baseline);
        lastNotSlow = excess < 0 ? now : lastNotSlow;
        if (excess < 0) {
            // Steps that bring no queue soon double, also if a baseline that is a little low leaves small ones.
            streak = Math.max(0, streak) + 1;
            double step = Math.scalb(GAIN * Math.min(tolerance, -excess), Math.max(0, streak - 2));
            double wanted = limit * Math.exp(Math.min(LARGEST_INCREASE, step));
            limit = Math.max(limit, Math.min(wanted, HEADROOM * window.highestFilledLimit() + 1));
            highest = Math.max(highest, limit);
            return false;
        }
        double decrease = Math.exp(-Math.min(LARGEST_DECREASE, GAIN * excess));
        if (window.highestFilledLimit() < limit()) {
            // A limiter that kept its spare room would take all it wants, and leave others to drain a shared queue.
            lowerTo(Math.max((double) window.highestFilledLimit(), limit * decrease));
            streak = 0;
            return false;
        }
        // A step within the fraction would change nothing, and then pass for one that did not help.
        lowerTo((clearlySlow ? limit() : limit) * decrease);
        streak = clearlySlow
                ? Math.min(0, streak) - (seen.provesLongQueue(baseline) ? SLOW_WINDOWS_BEFORE_PROBE / 2 : 1)
                : 0;
        // Halving a tiny limit would leave the queue of other limiters, and take it for the baseline. So that waits.
        return (streak <= -SLOW_WINDOWS_BEFORE_PROBE || limit < FALL_BEFORE_PROBE * highest)
                && (highest >= TINY || seen.provesLongQueue(baseline) || now - lastNotSlow > PATIENCE_NANOS);
    }
}
