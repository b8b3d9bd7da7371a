package io.github.concurrencylimiter.benchmarks.overload;

import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;

/** How long a call keeps a server busy: lognormal about one mean or, for a share of the calls, about another. */
record Work(double millis, double slowShare, double slowMillis, double sigma) {

    static Work of(double millis) {
        return new Work(millis, 0, 0, 0.5);
    }

    long nextNanos(RandomGenerator random) {
        double mean = random.nextDouble() < slowShare ? slowMillis : millis;
        return (long) (1e6 * mean * Math.exp(sigma * random.nextGaussian() - sigma * sigma / 2));
    }

    double callsPerSecond(int servers) {
        return servers * 1000 / (millis * (1 - slowShare) + slowMillis * slowShare);
    }

    long medianNanos() {
        RandomGenerator random = new SplittableRandom(0);
        return LongStream.generate(() -> nextNanos(random))
                .limit(20_001)
                .sorted()
                .toArray()[10_000];
    }
}
