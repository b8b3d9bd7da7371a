package io.github.concurrencylimiter.benchmarks.overload;

import java.util.ArrayDeque;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** A {@link Phase}'s backend in real time. Its work is a timer, which leaves the processors to the load. */
final class Backend implements AutoCloseable {

    private static final int MOST_QUEUED = 1000;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final SplittableRandom durations = new SplittableRandom(OverloadReport.SEED);
    private final ArrayDeque<CompletableFuture<Boolean>> queue = new ArrayDeque<>();
    private final ReentrantLock lock = new ReentrantLock();
    private volatile Phase phase;
    private int busyServers;

    Backend(Phase first) {
        this.phase = first;
    }

    void enter(Phase next) {
        phase = next;
    }

    /** Gives false at once if its queue is full. */
    CompletableFuture<Boolean> serve() {
        lock.lock();
        try {
            if (queue.size() == MOST_QUEUED) {
                return CompletableFuture.completedFuture(false);
            }
            CompletableFuture<Boolean> call = new CompletableFuture<>();
            queue.add(call);
            fillServers();
            return call;
        } finally {
            lock.unlock();
        }
    }

    private void fillServers() {
        while (busyServers < phase.servers() && !queue.isEmpty()) {
            busyServers++;
            CompletableFuture<Boolean> call = queue.remove();
            var unused = timer.schedule(() -> end(call), phase.work().nextNanos(durations), TimeUnit.NANOSECONDS);
        }
    }

    private void end(CompletableFuture<Boolean> call) {
        lock.lock();
        try {
            busyServers--;
            fillServers();
        } finally {
            lock.unlock();
        }
        call.complete(true);
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
