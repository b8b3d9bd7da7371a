package io.github.concurrencylimiter.benchmarks.overload;

import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * One scenario in real time, over HTTP. The load is open-loop: requests are due at random times whatever becomes of
 * earlier ones, and latency runs from when a request was due, so a late sender cannot hide a delay.
 */
final class LiveRun {

    private static final long SECOND = 1_000_000_000;

    private final Scenario scenario;
    private final List<PhaseResult> results;
    private final Semaphore answers = new Semaphore(0);
    private final long start;

    private LiveRun(Scenario scenario) {
        this.scenario = scenario;
        this.results = scenario.phases().stream()
                .map(phase -> new PhaseResult(scenario, phase, phase.work().medianNanos()))
                .toList();
        this.start = System.nanoTime();
    }

    static List<PhaseResult> run(Scenario scenario, Guard guard) throws InterruptedException {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Backend backend = new Backend(scenario.phases().get(0));
                LoopbackHttp http = new LoopbackHttp(guard.around(backend, scenario, threads))) {
            LiveRun run = new LiveRun(scenario);
            run.send(backend, http);
            return run.results;
        } finally {
            threads.shutdownNow();
        }
    }

    private void send(Backend backend, LoopbackHttp http) throws InterruptedException {
        SplittableRandom arrivals = new SplittableRandom(OverloadReport.SEED);
        int sent = 0;
        long next = 0;
        for (int i = 0; i < results.size(); i++) {
            PhaseResult result = results.get(i);
            backend.enter(result.phase);
            for (; next < (i + 1) * SECOND * scenario.phaseSeconds(); sent++) {
                long due = next;
                for (long early = due - elapsed(); early > 0; early = due - elapsed()) {
                    LockSupport.parkNanos(early);
                }
                result.countOffered(secondOf(due));
                http.get(served -> count(due, served));
                next += (long) (arrivals.nextExponential() * SECOND / result.phase.rate());
            }
        }
        if (!answers.tryAcquire(sent, 1, TimeUnit.MINUTES)) {
            throw new IllegalStateException("Only " + answers.availablePermits() + " of " + sent + " were answered");
        }
    }

    private void count(long due, boolean served) {
        long now = elapsed();
        int phase = (int) (now / SECOND / scenario.phaseSeconds());
        if (phase < results.size() && served) {
            results.get(phase).countAnswered(secondOf(now), now - due);
        } else if (phase < results.size()) {
            results.get(phase).countRejected(secondOf(now));
        }
        answers.release();
    }

    private long elapsed() {
        return System.nanoTime() - start;
    }

    private int secondOf(long nanos) {
        return (int) (nanos / SECOND % scenario.phaseSeconds());
    }
}
