package io.github.concurrencylimiter.benchmarks.overload;

import java.util.List;

/** Runs the main scenarios in real time, over HTTP on loopback, and prints the results. It takes ten minutes. */
public final class LiveReport {

    private static final Queue QUEUE = Queue.newestFirst(150);

    private LiveReport() {}

    public static void main(String[] args) throws InterruptedException {
        // For the compiler to finish.
        LiveRun.run(Scenarios.eightServers(QUEUE, 5, 1).lasting(20, 0), Guard.FIXED);
        System.out.println("limit 8");
        for (Guard guard : List.of(Guard.FIXED, Guard.NONE, Guard.RESILIENCE4J, Guard.WAITING_RESILIENCE4J)) {
            for (double load : Scenarios.OVERLOADS) {
                print(Scenarios.eightServers(QUEUE, load, 1).lasting(14, 2), guard);
            }
        }
        System.out.println("\n" + Scenarios.CHANGES.name());
        for (Guard guard : List.of(Guard.ADAPTIVE, Guard.NONE, Guard.RESILIENCE4J)) {
            print(Scenarios.CHANGES.lasting(30, 10), guard);
        }
    }

    private static void print(Scenario scenario, Guard guard) throws InterruptedException {
        LiveRun.run(scenario, guard).forEach(result -> System.out.println(result.line(guard.label)));
    }
}
