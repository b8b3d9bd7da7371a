package io.github.concurrencylimiter.benchmarks.overload;

import io.github.concurrencylimiter.benchmarks.overload.Phase.Quirk;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Traffic to a backend that never queues, so that every rejection beyond those of a fixed ceiling is needless. */
final class HealthyTraffic {

    static final double MEAN_TARGET = 0.5;
    static final double WORST_TARGET = 3;

    /** Changes that are easily taken for a queue. A fixed ceiling rejects none of their calls. */
    static final List<Scenario> LOOKALIKES = List.of(
            of("3% of calls last 30 s", phase(50, new Work(20, 0.03, 30_000, 0.1), 1200)),
            of("health checks, then work", phase(1, Work.of(1), 120), phase(100, Work.of(200), 20)),
            of("a tenth begin to take 5 s", phase(200, Work.of(20), 60), phase(200, new Work(20, 0.1, 5000, 0.1), 60)),
            of("all get 500 ms slower", phase(200, Work.of(20), 60), phase(200, new Work(520, 0, 0, 0.02), 20)));

    /** Latency that grows thirtyfold in half a minute, at any load. Only a probe can tell this from a growing queue. */
    static final Scenario GRADUAL_SLOWDOWN = of(
            "all get slower by 12% a second",
            IntStream.range(0, 120)
                    .mapToObj(second -> phase(500, Work.of(10 * Math.pow(1.12, Math.min(second, 30))), 1))
                    .toArray(Phase[]::new));

    private HealthyTraffic() {}

    /**
     * Three to six phases of 20 to 120 s. Each has its own rate and latency, and half of them have slow calls. In about
     * one in six, more calls come than the ceiling allows.
     */
    static Scenario generate(long seed) {
        RandomGenerator random = new SplittableRandom(seed).split();
        Phase[] phases = Stream.generate(() -> randomPhase(random))
                .limit(random.nextInt(3, 7))
                .toArray(Phase[]::new);
        return of("healthy " + seed, phases);
    }

    /** The percentage of all calls that a fixed ceiling rejects. */
    static double unavoidable(Scenario scenario, long seed) {
        return rejected(scenario, Contender.IDEAL, seed);
    }

    static double rejected(Scenario scenario, Contender contender, long seed) {
        List<PhaseResult> results = Simulation.run(scenario, contender, seed).results();
        return 100
                * results.stream().mapToDouble(PhaseResult::rejected).sum()
                / results.stream().mapToDouble(PhaseResult::offered).sum();
    }

    /** Every order of magnitude between the two is as likely as any other. */
    static double logUniform(RandomGenerator random, double least, double most) {
        return least * Math.pow(most / least, random.nextDouble());
    }

    private static Phase randomPhase(RandomGenerator random) {
        double slowShare = random.nextBoolean() ? 0 : random.nextDouble(0.2);
        Work work = new Work(
                logUniform(random, 1, 500), slowShare, random.nextDouble(500, 30_000), random.nextDouble(0.05, 0.8));
        return phase(logUniform(random, 1, 3000), work, random.nextInt(20, 121));
    }

    private static Phase phase(double rate, Work work, int seconds) {
        return new Phase("healthy", Contender.CEILING, work, rate)
                .where(Quirk.NEVER_QUEUES)
                .lasting(seconds);
    }

    private static Scenario of(String name, Phase... phases) {
        return Scenario.of(name, phases).withPatience(Integer.MAX_VALUE, Queue.NONE);
    }
}
