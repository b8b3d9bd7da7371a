package io.github.concurrencylimiter.internal.adaptive;

/**
 * The durations of some calls, summed so that two such sets can be compared.
 *
 * <p>A comparison gives a <em>slowdown</em>, the natural logarithm of a ratio: 0.1 is about 10% slower. It rests on
 * the {@link Mean} that suits the calls. The others hardly see a queue that only the slow calls meet, so the mean of
 * the square roots always counts too where it is clearly worse. The arithmetic mean would take a few hung calls for a
 * queue.
 */
final class Latencies {

    /** Tripled latency: most of a call's time is spent waiting. */
    static final double LONG_QUEUE = Math.log(3);

    /** Chance exceeds three standard errors about once in a thousand windows. */
    private static final double STANDARD_ERRORS_OF_CHANCE = 3;
    /** However many calls were measured, real latency drifts by about this much. */
    private static final double DRIFT = 0.02;
    /** The mean of the square roots is noisy, so this many standard errors are taken off what it shows. */
    private static final double STANDARD_ERRORS_OF_DOUBT = 2;

    /** The harmonic mean takes over only for a clear gain, so that chance does not switch between the two. */
    private static final double HARMONIC_ADVANTAGE = 1.25;
    /** Quicker calls may never have reached the backend, and cannot speak for those that did. */
    static final double CACHE_HIT_NANOS = 2_000_000;
    /** With a mean of the square roots at five times the typical call, the typical call is no part of the real work. */
    private static final double MOSTLY_CACHE_HITS = Math.log(5);
    /** One hung call must not make every wait that is measured in turnovers as long as itself. */
    private static final double MOST_MEANS_IN_A_TURNOVER = 6;

    private final Moments nanos = new Moments();
    private final Moments roots = new Moments();
    private final Moments logarithms = new Moments();
    private final Moments reciprocals = new Moments();

    void add(long duration) {
        nanos.add((double) duration);
        roots.add(Math.sqrt((double) duration));
        logarithms.add(Math.log((double) duration));
        reciprocals.add(1.0 / (double) duration);
    }

    /** Adds other calls, which together weigh no more than the given number of calls. */
    void addAll(Latencies others, double mostCalls) {
        double weight = Math.min(1, mostCalls / others.count());
        nanos.addAll(others.nanos, weight);
        roots.addAll(others.roots, weight);
        logarithms.addAll(others.logarithms, weight);
        reciprocals.addAll(others.reciprocals, weight);
    }

    double count() {
        return nanos.count;
    }

    double meanNanos() {
        return nanos.mean();
    }

    /** The mean that suits these calls. */
    double typicalNanos() {
        return Math.exp(log(suitableMean()));
    }

    /** How long the calls that run at any one moment take. Slow calls weigh more, since they stay longer. */
    double turnoverNanos() {
        return meanNanos() * Math.min(1 + nanos.relativeVariance(), MOST_MEANS_IN_A_TURNOVER);
    }

    /** The squared error of the logarithm of the mean that suits these calls, times their number. */
    double variance() {
        return variance(suitableMean());
    }

    /** How much slower these calls are than the others. */
    double slowdownFrom(Latencies other) {
        Mean mean = meanToCompareWith(other);
        // A set that happens to lack the rare slow calls looks more precise than it is, so the wider spread counts.
        double spread = Math.max(variance(Mean.SQUARE_ROOT), other.variance(Mean.SQUARE_ROOT));
        double doubt = STANDARD_ERRORS_OF_DOUBT * Math.sqrt(spread / count() + spread / other.count());
        return Math.max(log(mean) - other.log(mean), log(Mean.SQUARE_ROOT) - other.log(Mean.SQUARE_ROOT) - doubt);
    }

    /** The slowdown from the other calls, in either direction, that chance alone can explain. */
    double marginOfError(Latencies other) {
        Mean mean = meanToCompareWith(other);
        double error = Math.sqrt(variance(mean) / count() + other.variance(mean) / other.count());
        return DRIFT + STANDARD_ERRORS_OF_CHANCE * error;
    }

    /** Whether neither set is slower than the other by more than chance. */
    boolean isLike(Latencies other) {
        return Math.max(slowdownFrom(other), other.slowdownFrom(this)) < marginOfError(other);
    }

    boolean isFasterThan(Latencies other) {
        return count() > 0 && slowdownFrom(other) < -marginOfError(other);
    }

    boolean isSlowerBy(double slowdown, Latencies other) {
        return other.count() > 0 && slowdownFrom(other) > slowdown + marginOfError(other);
    }

    boolean provesLongQueue(Latencies baseline) {
        return isSlowerBy(LONG_QUEUE, baseline);
    }

    private Mean meanToCompareWith(Latencies other) {
        Mean own = suitableMean();
        Mean others = other.suitableMean();
        return own.compareTo(others) > 0 ? own : others;
    }

    private Mean suitableMean() {
        if (Math.exp(log(Mean.HARMONIC)) < CACHE_HIT_NANOS) {
            boolean mostlyHits = log(Mean.SQUARE_ROOT) - log(Mean.GEOMETRIC) > MOSTLY_CACHE_HITS;
            return mostlyHits ? Mean.SQUARE_ROOT : Mean.GEOMETRIC;
        }
        return HARMONIC_ADVANTAGE * variance(Mean.HARMONIC) < variance(Mean.GEOMETRIC) ? Mean.HARMONIC : Mean.GEOMETRIC;
    }

    private double log(Mean mean) {
        return switch (mean) {
            case GEOMETRIC -> logarithms.mean();
            case HARMONIC -> -Math.log(reciprocals.mean());
            case SQUARE_ROOT -> 2 * Math.log(roots.mean());
        };
    }

    private double variance(Mean mean) {
        return switch (mean) {
            case GEOMETRIC -> logarithms.variance();
            case HARMONIC -> reciprocals.relativeVariance();
            case SQUARE_ROOT -> 4 * roots.relativeVariance();
        };
    }

    /** Where two sets would choose differently, the later one holds. */
    private enum Mean {
        /** Follows the typical call, and is not thrown by a few slow ones. */
        GEOMETRIC,
        /** Follows the quick calls. Among some very slow ones it needs far fewer calls to be as precise. */
        HARMONIC,
        /** Follows the slow calls, which are the only ones to reach the backend when most are cache hits. */
        SQUARE_ROOT
    }

    /** The mean and variance of some numbers. Both are zero while there are none. */
    private static final class Moments {
        private double count;
        private double sum;
        private double sumOfSquares;

        void add(double value) {
            count++;
            sum += value;
            sumOfSquares += value * value;
        }

        void addAll(Moments other, double weight) {
            count += weight * other.count;
            sum += weight * other.sum;
            sumOfSquares += weight * other.sumOfSquares;
        }

        double mean() {
            return count == 0 ? 0 : sum / count;
        }

        double variance() {
            return count == 0 ? 0 : Math.max(0, sumOfSquares / count - mean() * mean());
        }

        double relativeVariance() {
            return count == 0 ? 0 : variance() / (mean() * mean());
        }
    }
}
