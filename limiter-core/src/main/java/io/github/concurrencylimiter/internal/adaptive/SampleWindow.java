package io.github.concurrencylimiter.internal.adaptive;

/** The calls that finished in one stretch of time, which lasts until they are enough to judge by. */
final class SampleWindow {

    /** A shorter window could lie wholly within one pause for garbage collection. */
    private static final long SHORTEST_NANOS = 50_000_000;
    /** Fewer calls tell too little of their own variance. */
    private static final int ENOUGH_CALLS = 100;
    /** The standard error to reach, which is about half of the slowdown that the limit tolerates. */
    private static final double ENOUGH_PRECISION = 0.05;

    /** A slow service would take minutes to reach that precision, so after this long a few calls must do. */
    private static final long LONG_NANOS = 10_000_000_000L;
    /** With fewer, one odd call would decide. */
    private static final int FEWEST_CALLS = 20;
    /** Calls in a queue are within this factor of the typical one. */
    private static final double ALIKE = 1.8;

    private final long start;
    private final Latencies previous;
    private final int fewestCalls;
    private final Latencies latencies = new Latencies();
    private boolean anySucceeded;
    private long totalRunning;
    private long totalPermits;
    private long highestFilledLimit;
    private long lastEnd;

    /**
     * It ignores calls that end before its start. The previous calls have a say in its length, or a run of quick calls
     * would pass for a precise result before the slow ones among them had ended.
     */
    SampleWindow(long start, Latencies previous) {
        this(start, previous, FEWEST_CALLS);
    }

    SampleWindow(long start, Latencies previous, int fewestCalls) {
        this.fewestCalls = fewestCalls;
        this.start = start;
        this.previous = previous;
    }

    void add(long now, Sample call) {
        if (now >= start) {
            lastEnd = now;
            latencies.add(call.nanos());
            anySucceeded |= !call.failed();
            totalRunning += call.running();
            totalPermits += call.permits();
            highestFilledLimit = Math.max(highestFilledLimit, call.highestFilledLimit());
        }
    }

    Latencies latencies() {
        return latencies;
    }

    boolean isComplete(long now, Latencies baseline) {
        long age = now - start;
        double turnover = Math.max(latencies.turnoverNanos(), previous.turnoverNanos());
        if (latencies.count() < fewestCalls || age < Math.max(SHORTEST_NANOS, turnover)) {
            return false;
        }
        double variance = Math.max(latencies.variance(), previous.variance());
        boolean precise = variance / latencies.count() <= ENOUGH_PRECISION * ENOUGH_PRECISION;
        return age >= LONG_NANOS
                || (latencies.count() >= ENOUGH_CALLS && (precise || latencies.provesLongQueue(baseline)));
    }

    boolean allFailed() {
        return latencies.count() > 0 && !anySucceeded;
    }

    double meanRunning() {
        return (double) totalRunning / Math.max(1, latencies.count());
    }

    /**
     * Whether the typical call accounts for the permits that were held, by Little's law. So it is in a queue, which delays
     * every call alike, and not while a few slow calls hold most of them.
     */
    boolean callsAreAlike() {
        double nanosHeld = meanRunning() * (double) (lastEnd - start) / (double) totalPermits;
        return nanosHeld < ALIKE * latencies.typicalNanos()
                && latencies.turnoverNanos() < ALIKE * latencies.typicalNanos();
    }

    long highestFilledLimit() {
        return highestFilledLimit;
    }
}
