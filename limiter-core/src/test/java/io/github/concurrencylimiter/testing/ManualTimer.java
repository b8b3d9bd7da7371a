package io.github.concurrencylimiter.testing;

import io.github.concurrencylimiter.internal.support.TimeSettings;
import io.github.concurrencylimiter.internal.support.Timer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Time that passes only when the test says so. What falls due runs on the thread that advanced it. */
public final class ManualTimer implements Timer {

    private record Scheduled(long due, FutureTask<?> task, boolean nonBlocking) {}

    private final AtomicLong now = new AtomicLong();
    private final AtomicLong readings = new AtomicLong();
    private final Queue<Scheduled> scheduled = new ConcurrentLinkedQueue<>();

    /** Gives this time to the builder of a limiter or an executor. */
    public <B> B timing(B builder) {
        ((TimeSettings) builder).timer(this);
        ((TimeSettings) builder).clock(this::nanoTime);
        return builder;
    }

    @Override
    public long nanoTime() {
        readings.incrementAndGet();
        return now.get();
    }

    @Override
    public Future<?> schedule(Runnable task, long delayNanos) {
        return add(task, delayNanos, false);
    }

    @Override
    public Future<?> scheduleNonBlocking(Runnable task, long delayNanos) {
        return add(task, delayNanos, true);
    }

    private Future<?> add(Runnable task, long delayNanos, boolean nonBlocking) {
        FutureTask<?> future = new FutureTask<>(task, null);
        scheduled.add(new Scheduled(now.get() + delayNanos, future, nonBlocking));
        return future;
    }

    public void advance(long nanos) {
        long time = now.addAndGet(nanos);
        for (Scheduled next : scheduled.toArray(new Scheduled[0])) {
            if (next.due() <= time) {
                next.task().run();
            }
        }
    }

    /** Second by second, so that a task which schedules another does so at the right time. */
    public void passSeconds(int seconds) {
        for (int second = 0; second < seconds; second++) {
            advance(TimeUnit.SECONDS.toNanos(1));
        }
    }

    /** How often the time was asked for. */
    public long readings() {
        return readings.get();
    }

    /** Whether no timeout or poll is to come. The ageing of the peak does not count. */
    public boolean isIdle() {
        return scheduled.stream()
                .allMatch(next -> next.nonBlocking() || next.task().isDone());
    }
}
