package io.github.concurrencylimiter.benchmarks.overload;

import static io.github.concurrencylimiter.benchmarks.overload.HealthyTraffic.logUniform;

import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Traffic to a backend that queues, where a limit that stayed at its ceiling would make every call slow. */
final class QueueingTraffic {

    /** A phase lasts for this many calls' time, of which the figures leave out the first half. */
    private static final int LATENCIES_IN_A_PHASE = 3000;

    private QueueingTraffic() {}

    /**
     * Three or four phases, each with 2 to 60 servers and its own latency about the run's. One in four has a light load,
     * and the others 1.2 to 4 times what the backend can serve.
     */
    static Scenario generate(long seed) {
        RandomGenerator random = new SplittableRandom(seed).split();
        double millis = logUniform(random, 10, 300);
        Phase[] phases = Stream.generate(() -> randomPhase(random, millis))
                .limit(random.nextInt(3, 5))
                .toArray(Phase[]::new);
        int seconds = (int) (LATENCIES_IN_A_PHASE * millis / 1000);
        return Scenario.of("queueing " + seed, phases)
                .lasting(seconds, seconds / 2)
                .withPatience((int) (20 * millis), Queue.newestFirst((int) (10 * millis)));
    }

    static List<PhaseResult> overloadedPhases(Contender contender, long seed) {
        return Simulation.run(generate(seed), contender, seed).results().stream()
                .filter(result -> result.phase.isOverloaded())
                .toList();
    }

    private static Phase randomPhase(RandomGenerator random, double millis) {
        int servers = (int) logUniform(random, 2, 61);
        Work work = new Work(millis * logUniform(random, 0.5, 2), 0, 0, random.nextDouble(0.1, 0.7));
        double load = random.nextInt(4) == 0 ? random.nextDouble(0.1, 0.6) : logUniform(random, 1.2, 4);
        return new Phase(servers + " servers", servers, work, load * work.callsPerSecond(servers));
    }
}
