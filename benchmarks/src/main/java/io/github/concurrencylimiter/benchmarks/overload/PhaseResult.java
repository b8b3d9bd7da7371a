package io.github.concurrencylimiter.benchmarks.overload;

import java.util.Arrays;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/** What the clients saw in one phase. Latency runs from a call's arrival, so it includes the limiter's queue. */
final class PhaseResult {

    static final double GOODPUT_TARGET = 0.95;
    static final double SLOWDOWN_TARGET = 1.5;

    final Phase phase;
    private final Scenario scenario;
    private final long unloadedNanos;
    private final Histogram settledLatency = new Histogram(3);

    // Counts for each second of the phase.
    private final long[] offered;
    private final long[] rejected;
    private final long[] refused;
    private final long[] answered;
    private final long[] inTime;
    private final long[] prompt;

    PhaseResult(Scenario scenario, Phase phase, long unloadedNanos) {
        this.scenario = scenario;
        this.phase = phase;
        this.unloadedNanos = unloadedNanos;
        offered = new long[scenario.secondsOf(phase)];
        rejected = offered.clone();
        refused = offered.clone();
        answered = offered.clone();
        inTime = offered.clone();
        prompt = offered.clone();
    }

    void countOffered(int second) {
        offered[second]++;
    }

    void countRejected(int second) {
        rejected[second]++;
    }

    /** The limiter let it through, and the backend answered 429. */
    void countRefused(int second) {
        refused[second]++;
    }

    void countAnswered(int second, long nanos) {
        answered[second]++;
        inTime[second] += nanos <= scenario.patienceMillis() * 1_000_000L ? 1 : 0;
        prompt[second] += nanos <= SLOWDOWN_TARGET * unloadedNanos ? 1 : 0;
        if (second >= scenario.settleSeconds()) {
            settledLatency.recordValue(nanos);
        }
    }

    /** Calls answered in time, over the backend's capacity or, if that is less, over the calls made. */
    double goodput() {
        return goodput(scenario.settleSeconds(), offered.length);
    }

    /** The median latency of answered calls, late ones too, over that of an idle backend. */
    double slowdown() {
        return (double) settledLatency.getValueAtPercentile(50) / unloadedNanos;
    }

    double medianMillis() {
        return settledLatency.getValueAtPercentile(50) / 1e6;
    }

    /** The share of calls rejected in the whole phase, its start included. */
    double rejectedShare() {
        return rejected() / offered();
    }

    double rejected() {
        return sum(rejected, 0, offered.length);
    }

    double offered() {
        return sum(offered, 0, offered.length);
    }

    /** The share of the calls sent to the backend that it answered with 429. */
    double refusedShare() {
        double refusals = sum(refused, scenario.settleSeconds(), offered.length);
        return refusals == 0 ? 0 : refusals / (refusals + sum(answered, scenario.settleSeconds(), offered.length));
    }

    /** The first second from which both targets hold: over a tenth of the time to settle, and over all of it. */
    OptionalInt secondsToSettle() {
        int span = Math.max(10, scenario.settleSeconds());
        return IntStream.rangeClosed(0, offered.length - span)
                .filter(from -> meetsTargets(from, from + span / 10) && meetsTargets(from, from + span))
                .findFirst();
    }

    String line(String contender) {
        OptionalInt settled = secondsToSettle();
        return String.format(
                Locale.ROOT,
                "%-22s %-19s goodput %5.1f%%  median %6.2fx  p99 %7.1f ms  rejected %5.1f%%  429 %5.1f%%  %s",
                contender,
                phase.name(),
                100 * goodput(),
                slowdown(),
                settledLatency.getValueAtPercentile(99) / 1e6,
                100 * rejectedShare(),
                100 * refusedShare(),
                settled.isPresent() ? "settled in " + settled.getAsInt() + " s" : "");
    }

    private boolean meetsTargets(int from, int to) {
        return goodput(from, to) >= GOODPUT_TARGET && 2 * sum(prompt, from, to) >= sum(answered, from, to);
    }

    double goodput(int from, int to) {
        return sum(inTime, from, to) / Math.min(phase.capacity() * (to - from), sum(offered, from, to));
    }

    private static double sum(long[] counts, int from, int to) {
        return (double) Arrays.stream(counts, from, to).sum();
    }
}
