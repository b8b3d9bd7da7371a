package io.github.concurrencylimiter.internal.adaptive;

/**
 * Finds the most calls at once that a backend accepts, from the calls that it refuses as overloaded.
 *
 * <p>A few refusals close together cut the limit to just below the concurrency at which they were admitted. After each
 * <em>round</em> of accepted calls a limit that is in use is raised, by twice as much each time, as in TCP's slow start.
 * A raise that only brings refusals is taken back, and the next round is long, so that such trials cost few calls.
 */
final class RefusalLimit {

    /** A cut that did not help is followed by one of this share, or a high limit would fall by single steps. */
    private static final double REPEATED_CUT = 0.1;

    /** Enough calls for a limit that is too high to meet its refusals. */
    private static final int SHORT_ROUND_CALLS = 20;
    /** A failed trial costs three refusals and those already under way, which this keeps to about 3% of the calls. */
    private static final int LONG_ROUND_CALLS = 200;

    private final int min;
    private int max;
    private int limit;

    private final RefusalTolerance tolerance = new RefusalTolerance();
    private int lowestRefusedConcurrency;
    private long lastCut = Long.MIN_VALUE;

    private long callsLeftInRound;
    /** Zero after a cut. */
    private long lastRaise;

    private int limitBeforeRaise;

    RefusalLimit(int min, int max) {
        this.min = min;
        this.max = max;
        this.limit = max;
        this.limitBeforeRaise = max;
    }

    int limit() {
        return limit;
    }

    /** A limit that stood at the old ceiling had found no reason to be lower, and goes to the new one. */
    void setMax(int max) {
        boolean atCeiling = limit >= this.max;
        this.max = max;
        setLimit(atCeiling ? max : limit);
    }

    void raiseTo(long wanted) {
        setLimit(Math.max(limit, wanted));
    }

    /** @param running how many calls ran when this one was admitted, itself included */
    void onRefused(long admittedAt, long now, int running) {
        if (admittedAt < lastCut || running > limit) {
            // It was admitted under a limit that has been cut since.
            return;
        }
        lowestRefusedConcurrency = tolerance.isClear() ? running : Math.min(lowestRefusedConcurrency, running);
        // The limit tells, and not the calls that ran: later calls may have overtaken the one that was admitted first.
        tolerance.onRefused(limit == min);
        if (tolerance.isExceeded()) {
            cut(now);
        }
    }

    void onAccepted(long filledLimit) {
        tolerance.onAccepted();
        callsLeftInRound--;
        if (callsLeftInRound <= 0 && filledLimit >= limit && limit < max && tolerance.isClear()) {
            limitBeforeRaise = limit;
            lastRaise = Math.min(limit, Math.max(1, 2 * lastRaise));
            setLimit(limit + lastRaise);
            callsLeftInRound = Math.max(SHORT_ROUND_CALLS, limit);
        }
    }

    private void cut(long now) {
        int wanted = lowestRefusedConcurrency - 1;
        double share = tolerance.mayBeBackground() ? 0.5 : lastRaise == 0 ? REPEATED_CUT : 0;
        setLimit(Math.min(wanted, Math.round(limit * (1 - share))));
        boolean trialFailed = limit >= limitBeforeRaise;
        callsLeftInRound = trialFailed ? LONG_ROUND_CALLS : SHORT_ROUND_CALLS;
        lastRaise = 0;
        tolerance.clear();
        lastCut = now;
    }

    private void setLimit(long wanted) {
        limit = (int) Math.max(min, Math.min(max, wanted));
    }
}
