package io.github.concurrencylimiter.benchmarks.overload;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Simulates every scenario under every contender, prints the results and the goals, and draws the plots. */
public final class OverloadReport {

    static final long SEED = 1;

    private OverloadReport() {}

    public static void main(String[] args) throws IOException {
        Path folder = Plots.folderFrom(args);
        for (Queue queue : Scenarios.QUEUES) {
            System.out.println("\nlimit 8, " + queue.label());
            Scenarios.OVERLOADS.forEach(
                    load -> print("fixed", Scenarios.eightServers(queue, load, 1), Contender.IDEAL));
            print("fixed, bursts of 60", Scenarios.eightServers(queue, 0.6, 60), Contender.IDEAL);
        }
        for (Scenario scenario : Scenarios.ALL) {
            System.out.println("\n" + scenario.name());
            List.of(Contender.values()).forEach(contender -> print(contender.label, scenario, contender));
        }
        List<Goal> healthy = GeneratedTrafficReport.print();
        System.out.println();
        healthy.forEach(System.out::println);
        AdaptiveGoals.all(SEED).forEach(System.out::println);
        Plots.drawInto(folder);
    }

    private static void print(String label, Scenario scenario, Contender contender) {
        Simulation.run(scenario, contender, SEED).results().stream()
                .filter(result -> result.phase.demand() > 0)
                .forEach(result -> System.out.println(result.line(label)));
    }
}
