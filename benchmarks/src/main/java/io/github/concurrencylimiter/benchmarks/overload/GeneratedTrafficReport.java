package io.github.concurrencylimiter.benchmarks.overload;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The part of the {@link OverloadReport} that runs generated traffic, on seeds that no test or tuning has used. */
public final class GeneratedTrafficReport {

    private static final long FIRST_SEED = 10_000;
    private static final int HEALTHY_RUNS = 200;
    private static final int QUEUEING_RUNS = 50;
    private static final int LOOKALIKE_RUNS = 20;

    private static final List<Contender> CONTENDERS = List.of(Contender.ADAPTIVE, Contender.VEGAS, Contender.GRADIENT2);

    private GeneratedTrafficReport() {}

    public static void main(String[] args) {
        print().forEach(System.out::println);
    }

    /** Prints the figures, and gives the goals. */
    static List<Goal> print() {
        List<Goal> goals = printHealthy();
        Stream.concat(HealthyTraffic.LOOKALIKES.stream(), Stream.of(HealthyTraffic.GRADUAL_SLOWDOWN))
                .forEach(GeneratedTrafficReport::printLookalike);
        System.out.println("\nbackends that queue, the overloaded phases of " + QUEUEING_RUNS + " runs");
        CONTENDERS.forEach(GeneratedTrafficReport::printQueueing);
        return goals;
    }

    private static List<Goal> printHealthy() {
        System.out.println("\nhealthy traffic, points rejected beyond a fixed ceiling in " + HEALTHY_RUNS + " runs");
        double[] unavoidable = seeds(HEALTHY_RUNS)
                .mapToDouble(seed -> HealthyTraffic.unavoidable(HealthyTraffic.generate(seed), seed))
                .toArray();
        List<Goal> goals = new ArrayList<>();
        for (Contender contender : CONTENDERS) {
            DoubleSummaryStatistics needless = IntStream.range(0, HEALTHY_RUNS)
                    .mapToDouble(run -> {
                        long seed = FIRST_SEED + run;
                        return HealthyTraffic.rejected(HealthyTraffic.generate(seed), contender, seed)
                                - unavoidable[run];
                    })
                    .summaryStatistics();
            printMeanAndWorst(contender, needless);
            if (contender == Contender.ADAPTIVE) {
                goals.add(Goal.atMost("healthy traffic, mean", HealthyTraffic.MEAN_TARGET, needless.getAverage()));
                goals.add(Goal.atMost("healthy traffic, worst run", HealthyTraffic.WORST_TARGET, needless.getMax()));
            }
        }
        return goals;
    }

    private static void printLookalike(Scenario scenario) {
        System.out.println("\n" + scenario.name() + ", % rejected in " + LOOKALIKE_RUNS + " runs");
        for (Contender contender : CONTENDERS) {
            printMeanAndWorst(
                    contender,
                    seeds(LOOKALIKE_RUNS)
                            .mapToDouble(seed -> HealthyTraffic.rejected(scenario, contender, seed))
                            .summaryStatistics());
        }
    }

    private static void printMeanAndWorst(Contender contender, DoubleSummaryStatistics runs) {
        System.out.printf(
                Locale.ROOT, "%-22s mean %6.2f  worst %6.2f%n", contender.label, runs.getAverage(), runs.getMax());
    }

    private static void printQueueing(Contender contender) {
        double[][] phases = seeds(QUEUEING_RUNS)
                .boxed()
                .flatMap(seed -> QueueingTraffic.overloadedPhases(contender, seed).stream())
                .map(result -> new double[] {100 * result.goodput(), result.slowdown()})
                .toArray(double[][]::new);
        var goodput = Arrays.stream(phases).mapToDouble(phase -> phase[0]).summaryStatistics();
        var slowdown = Arrays.stream(phases).mapToDouble(phase -> phase[1]).summaryStatistics();
        System.out.printf(
                Locale.ROOT,
                "%-22s goodput mean %5.1f%%  worst %5.1f%%   slowdown mean %5.2f  worst %6.2f   (%d phases)%n",
                contender.label,
                goodput.getAverage(),
                goodput.getMin(),
                slowdown.getAverage(),
                slowdown.getMax(),
                phases.length);
    }

    private static LongStream seeds(int count) {
        return LongStream.range(FIRST_SEED, FIRST_SEED + count);
    }
}
