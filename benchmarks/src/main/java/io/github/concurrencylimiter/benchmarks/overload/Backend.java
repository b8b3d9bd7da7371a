package io.github.concurrencylimiter.benchmarks.overload;

import java.util.ArrayDeque;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** A {@link Phase}'s backend in real time. Its work is a timer, which leaves the processors to the load. */
final class Backend implements AutoCloseable {

    private static final int MOST_QUEUED = 1000;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final SplittableRandom durations = new SplittableRandom(OverloadReport.SEED);
    private final ArrayDeque<CompletableFuture<Boolean>> queue = new ArrayDeque<>();
    private Phase phase;
    private int busyServers;

    Backend(Phase first) {
        this.phase = first;
    }

    synchronized void enter(Phase next) {
        phase = next;
    }

    /** Gives false at once if its queue is full. */
    synchronized CompletableFuture<Boolean> serve() {
        if (queue.size() == MOST_QUEUED) {
            return CompletableFuture.completedFuture(false);
        }
        CompletableFuture<Boolean> call = new CompletableFuture<>();
        queue.add(call);
        fillServers();
        return call;
    }

    private void fillServers() {
        while (busyServers < phase.servers() && !queue.isEmpty()) {
            busyServers++;
            CompletableFuture<Boolean> call = queue.remove();
            var unused = timer.schedule(() -> end(call), phase.work().nextNanos(durations), TimeUnit.NANOSECONDS);
        }
    }

    private void end(CompletableFuture<Boolean> call) {
        synchronized (this) {
            busyServers--;
            fillServers();
        }
        call.complete(true);
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
