package io.github.concurrencylimiter.internal.adaptive;

import org.jspecify.annotations.Nullable;

/**
 * An experiment that tells a queue in the backend from slow calls, and measures the latency without a queue. It halves
 * the limit, a window at a time, until latency is back at the old baseline or has stopped falling.
 *
 * <p>By Little's law, a backend that is twice as fast at half the limit serves as many calls as before. So the experiment
 * costs nothing where there is a queue, and calls where there is none. A probe on mere suspicion therefore gives up after
 * one step. One that has evidence takes a second, since other limiters that share the backend may fill the room that it
 * makes until they begin their own.
 */
final class Probe {

    enum Cause {
        /** The ceiling is reached, and nothing says why. */
        SUSPICION,
        GROWING_QUEUE,
        /** An earlier probe found a queue. */
        CHECK_OF_BASELINE
    }

    enum Finding {
        UNDECIDED,
        /** Fewer calls at once were no faster, or the backend served less. */
        NO_QUEUE,
        OLD_BASELINE,
        NEW_BASELINE
    }

    /** Half of a long queue would still be a queue. */
    private static final int DIVISOR_IN_A_LONG_QUEUE = 4;
    /** Halving a limit that queues gives a slowdown of 0.69. Less than this, and the queue had gone already. */
    private static final double STOPPED_FALLING = 0.25;
    /** With a smaller gain at half the limit, the backend serves under three quarters of what it did. */
    private static final double SERVES_AS_MUCH = Math.log(1.5);

    /** Rounds three quarters of a call up, so that a mean of 3.9 running is halved to 2. */
    private static final double ROUNDING = 0.25;
    /** Until the earlier calls have gone, the first new ones to finish are the short ones. */
    private static final int TURNOVERS_TO_DRAIN = 2;
    /** Twice what other windows need, since an error in the baseline lasts until the next probe. */
    private static final int FEWEST_CALLS = 40;
    /** An old baseline that agrees steadies the new one, but weighs at most this many times as much, so that it can drift. */
    private static final double WEIGHT_OF_OLD_BASELINE = 4;
    /** A baseline that is too low by more than this would pull the limit ever lower, so it must not be kept. */
    private static final double CLOSE_AGREEMENT = 0.09;

    /** Below this slowdown the limit was near enough for small steps to do better than an estimate. */
    private static final double WORTH_ESTIMATING = Math.log(1.5);
    /** A little over the estimate, since a limit that is too low wastes more than one that is too high. */
    private static final double MARGIN = 1.1;

    private final Cause cause;
    private final int min;
    private final SampleWindow before;
    private final Latencies oldBaseline;
    private int limit;
    private long lastStepStart;
    private @Nullable Latencies previousStep;

    Probe(Cause cause, int min, int limit, SampleWindow before, Latencies oldBaseline) {
        this.cause = cause;
        this.min = min;
        this.limit = limit;
        this.before = before;
        this.oldBaseline = oldBaseline;
    }

    int limit() {
        return limit;
    }

    long lastStepStart() {
        return lastStepStart;
    }

    /** Lowers the limit from where the given window saw it, and gives the window that will measure the result. */
    SampleWindow stepDown(long now, SampleWindow last) {
        Latencies seen = last.latencies();
        lastStepStart = now;
        boolean inLongQueue = cause == Cause.CHECK_OF_BASELINE
                ? seen.slowdownFrom(oldBaseline) > Latencies.LONG_QUEUE
                : cause == Cause.GROWING_QUEUE && previousStep == null;
        double running = Math.min(limit, last.meanRunning());
        limit = Math.max(min, (int) (running / (inLongQueue ? DIVISOR_IN_A_LONG_QUEUE : 2) + ROUNDING));
        return new SampleWindow(now + (long) (TURNOVERS_TO_DRAIN * seen.turnoverNanos()), seen, FEWEST_CALLS);
    }

    /** Judges the calls of a step. If they are the new baseline, it adds earlier ones that agree with them. */
    Finding judge(Latencies step) {
        boolean mustShowQueue = cause == Cause.SUSPICION || (cause == Cause.GROWING_QUEUE && previousStep != null);
        if (mustShowQueue && before.latencies().slowdownFrom(step) < SERVES_AS_MUCH) {
            return Finding.NO_QUEUE;
        }
        if (cause == Cause.CHECK_OF_BASELINE && step.isLike(oldBaseline)) {
            boolean agrees = Math.abs(step.slowdownFrom(oldBaseline)) <= CLOSE_AGREEMENT;
            step.addAll(oldBaseline, (agrees ? WEIGHT_OF_OLD_BASELINE : 1) * step.count());
            return agrees ? Finding.OLD_BASELINE : Finding.NEW_BASELINE;
        }
        if (previousStep != null && previousStep.slowdownFrom(step) < STOPPED_FALLING) {
            // The previous step may still have had a short queue, so it weighs less.
            step.addAll(previousStep, step.count() / 2);
            return Finding.NEW_BASELINE;
        }
        previousStep = step;
        return Finding.UNDECIDED;
    }

    /** Gives the controller, which is new if there was none, with the limit that this baseline calls for. */
    LimitController adjust(@Nullable LimitController known, Latencies baseline) {
        LimitController controller = known != null ? known : new LimitController(min, before.meanRunning());
        Latencies seen = before.latencies();
        double slowdown = seen.slowdownFrom(baseline);
        if (!baseline.isLike(oldBaseline) && seen.isLike(baseline)) {
            // Latency had risen with no queue, so lowering the limit was for nothing.
            controller.undoDecreases();
        } else if (slowdown > WORTH_ESTIMATING) {
            // By Little's law, this share of the calls was being served. The mean is right if the slow calls use the
            // backend, and the typical call if they hang elsewhere.
            double share = Math.max(baseline.meanNanos() / seen.meanNanos(), Math.exp(-slowdown));
            // The half rounds to the nearest whole limit.
            controller.lowerTo(MARGIN * share * before.meanRunning() + 0.5);
        }
        return controller;
    }
}
