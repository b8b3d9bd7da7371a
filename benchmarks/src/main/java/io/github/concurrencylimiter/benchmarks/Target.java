package io.github.concurrencylimiter.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A bound on one score, or on the ratio of two scores from the same run. */
record Target(String score, @Nullable String baseline, double atMost) {

    static final String WAITER_BYTES = "bytes retained by an async waiter";

    static List<Target> all() {
        List<Target> targets = new ArrayList<>();
        for (String call : List.of("CallBenchmark.OneThread.", "CallBenchmark.TwoThreads.")) {
            targets.add(new Target(call + "limiter", call + "resilience4j", 1));
            targets.add(allocatesNothing(call + "limiter"));
        }
        targets.add(new Target("PermitBenchmark.OneThread.limiter", "PermitBenchmark.OneThread.resilience4j", 1.4));
        for (String peer : List.of("semaphore", "resilience4j", "failsafe", "netflix")) {
            targets.add(new Target("PermitBenchmark.TwoThreads.limiter", "PermitBenchmark.TwoThreads." + peer, 1));
        }
        String rejected = "RejectionBenchmark.OneThread.";
        targets.add(new Target(rejected + "limiter", rejected + "resilience4j", 1 / 20.0));
        for (String ours : List.of("limiter", "limiterWithQueue")) {
            targets.add(new Target("RejectionBenchmark.TwoThreads." + ours, rejected + ours, 2));
        }

        for (String view : List.of("withPriority", "withWeight")) {
            targets.add(allocatesNothing("OptionsBenchmark." + view));
        }
        for (String keyed : List.of("OptionsBenchmark.forKey", "KeyBenchmark.callBesideNoisyKey/5000")) {
            targets.add(new Target(keyed, "CallBenchmark.OneThread.limiter", 6));
        }

        String admitted = "AnnotationBenchmark.admitted/";
        targets.add(new Target(admitted + "LIMITER", admitted + "EMPTY_INTERCEPTOR", 1.3));
        targets.add(new Target(admitted + "LIMITER", admitted + "SPRING", 1));
        targets.add(new Target(admitted + "LIMITER_TRACKING", admitted + "SPRING", 1));
        targets.add(new Target(admitted + "LIMITER", admitted + "RESILIENCE4J", 1 / 15.0));
        targets.add(new Target("AnnotationBenchmark.rejected/LIMITER", admitted + "EMPTY_INTERCEPTOR", 1.5));

        for (String peer : List.of("semaphore", "failsafe")) {
            targets.add(new Target("HandOffBenchmark.limiter", "HandOffBenchmark." + peer, 1));
        }
        for (String end : List.of("Admit", "TimeOut", "Cancel", "AdmitByPriority", "EvictInTurns")) {
            targets.add(withinALogarithm("QueueBenchmark.queueAnd" + end, 100_000, 1_000));
        }
        targets.add(withinALogarithm("KeyBenchmark.callBesideNoisyKey", 50_000, 5_000));
        for (String pause : List.of("/0", "/200")) {
            targets.add(new Target("RedisBenchmark.limiter" + pause, "RedisBenchmark.evalsha" + pause, 1.5));
        }
        targets.add(new Target("RedisBenchmark.limiter/0", "RedisBenchmark.redisson/0", 1));
        targets.add(new Target(WAITER_BYTES, null, 500));
        return targets;
    }

    private static Target allocatesNothing(String benchmark) {
        // JMH's own bookkeeping shows as thousandths of a byte.
        return new Target(benchmark + ":gc.alloc.rate.norm", null, 0.1);
    }

    private static Target withinALogarithm(String benchmark, int many, int few) {
        return new Target(benchmark + "/" + many, benchmark + "/" + few, Math.log(many) / Math.log(few));
    }

    /** Empty if the run left out one of the benchmarks. */
    Optional<String> verdict(Map<String, Double> scores) {
        Double ours = scores.get(score);
        Double theirs = baseline == null ? Double.valueOf(1) : scores.get(baseline);
        if (ours == null || theirs == null) {
            return Optional.empty();
        }
        double value = ours / theirs;
        return Optional.of(String.format(
                Locale.ROOT,
                "%-6s %8.3f (at most %7.3f)  %s",
                value <= atMost ? "met" : "MISSED",
                value,
                atMost,
                baseline == null ? score : score + " over " + baseline));
    }
}
