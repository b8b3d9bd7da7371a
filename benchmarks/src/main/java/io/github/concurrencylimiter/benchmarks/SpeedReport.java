package io.github.concurrencylimiter.benchmarks;

import java.util.HashMap;
import java.util.Map;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** Runs the JMH benchmarks, and holds that one run's results against the targets. Takes JMH's own arguments. */
public final class SpeedReport {

    private SpeedReport() {}

    public static void main(String[] args) throws RunnerException, CommandLineOptionException {
        Runner jmh = new Runner(new OptionsBuilder()
                .parent(new CommandLineOptions(args))
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true)
                .build());
        Map<String, Double> scores = new HashMap<>();
        for (RunResult result : jmh.run()) {
            String name = nameOf(result.getParams());
            scores.put(name, result.getPrimaryResult().getScore());
            result.getSecondaryResults().forEach((label, more) -> scores.put(name + ":" + label, more.getScore()));
        }
        scores.put(Target.WAITER_BYTES, WaiterSize.bytes());
        System.out.println();
        Target.all().forEach(target -> target.verdict(scores).ifPresent(System.out::println));
    }

    /** Such as {@code QueueBenchmark.queueAndAdmit/10000}. */
    private static String nameOf(BenchmarkParams benchmark) {
        StringBuilder name = new StringBuilder(benchmark
                .getBenchmark()
                .substring(SpeedReport.class.getPackageName().length() + 1));
        benchmark.getParamsKeys().forEach(key -> name.append('/').append(benchmark.getParam(key)));
        return name.toString();
    }
}
