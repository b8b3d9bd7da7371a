package io.github.concurrencylimiter;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;

/** Time that passes only when the test says so. What falls due runs on the thread that advanced it. */
final class ManualTimer implements Timer {

    private record Scheduled(long due, FutureTask<?> task) {}

    private final AtomicLong now = new AtomicLong();
    private final Queue<Scheduled> scheduled = new ConcurrentLinkedQueue<>();

    ConcurrencyLimiter.Builder timing(ConcurrencyLimiter.Builder builder) {
        return ((LimiterBuilder) builder).timer(this);
    }

    @Override
    public long nanoTime() {
        return now.get();
    }

    @Override
    public Future<?> schedule(Runnable task, long delayNanos) {
        FutureTask<?> future = new FutureTask<>(task, null);
        scheduled.add(new Scheduled(now.get() + delayNanos, future));
        return future;
    }

    void advance(long nanos) {
        long time = now.addAndGet(nanos);
        for (Scheduled next : scheduled.toArray(new Scheduled[0])) {
            if (next.due() <= time) {
                next.task().run();
            }
        }
    }

    boolean isIdle() {
        return scheduled.stream().allMatch(next -> next.task().isDone());
    }
}
