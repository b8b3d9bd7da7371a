package io.github.concurrencylimiter;

import io.github.concurrencylimiter.Waiter.Patience;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An executor: its tasks are calls on a gate, whose queue is the only one. */
final class GateExecutor implements LimitedExecutor {

    private static final long NO_TIMEOUT = Long.MAX_VALUE;

    private final Gate gate;
    private final @Nullable Room room;
    private final Workers workers;
    private final Saturation saturation;
    private final @Nullable UnaryOperator<Runnable> decorator;
    private final SettingChecks checks;
    private volatile boolean shutdown;

    GateExecutor(
            Gate gate,
            @Nullable Room room,
            Workers workers,
            Saturation saturation,
            @Nullable UnaryOperator<Runnable> decorator) {
        this.gate = gate;
        this.room = room;
        this.workers = workers;
        this.saturation = saturation;
        this.decorator = decorator;
        this.checks = new SettingChecks(gate.name());
    }

    @Override
    public void execute(Runnable task) {
        submitWithin(task, NO_TIMEOUT);
    }

    private void submitWithin(Runnable runnable, long mostNanosBlocked) {
        SubmittedTask task = new SubmittedTask(workers, runnable, decorator);
        if (room != null && !room.tryEnter()) {
            // A worker could be waiting for itself.
            room.enter(workers.includeCurrentThread() ? Patience.NEVER_WAITS : Patience.WAITS, mostNanosBlocked);
        }
        if (gate.tryEnter()) {
            workers.startNew(task);
            return;
        }
        Rejection rejection = room == null ? gate.tryRejectTask() : null;
        if (rejection == null) {
            if (!gate.enterTask(task)) {
                task.withdrawWhenDone();
                return;
            }
            rejection = task.rejection();
            if (rejection == null) {
                workers.startNew(task);
                return;
            }
            // Only a closed gate rejects a task that has room, and then its place there is of no use to anyone.
            gate.listeners().report(rejection);
        }
        saturation.handle(task, rejection);
    }

    @Override
    public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
        TaskFuture<T> future = new TaskFuture<>(task);
        execute(future);
        return future;
    }

    @Override
    public <T extends @Nullable Object> Future<T> submit(Runnable task, T result) {
        return submit(Executors.callable(task, result));
    }

    @Override
    public Future<?> submit(Runnable task) {
        return submit(Executors.callable(task));
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
            throws InterruptedException {
        return invokeAll(tasks, NO_TIMEOUT, TimeUnit.NANOSECONDS);
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit) throws InterruptedException {
        return new Invocation<T>(this::submitWithin, tasks, unit.toNanos(timeout)).all();
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
            throws InterruptedException, ExecutionException {
        try {
            return invokeAny(tasks, NO_TIMEOUT, TimeUnit.NANOSECONDS);
        } catch (TimeoutException afterCenturies) {
            throw new ExecutionException(afterCenturies);
        }
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return new Invocation<T>(this::submitWithin, tasks, unit.toNanos(timeout)).any();
    }

    @Override
    public void shutdown() {
        shutdown = true;
        gate.close();
        if (room != null) {
            room.close();
        }
        workers.drain();
    }

    @Override
    public List<Runnable> shutdownNow() {
        shutdown();
        // First, or an interrupted worker would start the next task.
        List<Runnable> queued = new ArrayList<>();
        for (Waiter waiter : gate.rejectWaiters()) {
            queued.add(((SubmittedTask) waiter).asSubmitted());
        }
        workers.interrupt();
        return queued;
    }

    @Override
    public boolean isShutdown() {
        return shutdown;
    }

    @Override
    public boolean isTerminated() {
        return workers.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return workers.awaitTermination(timeout, unit);
    }

    @Override
    public String name() {
        return gate.name();
    }

    @Override
    public LimiterStats stats() {
        return gate.stats();
    }

    @Override
    public void setMaxConcurrent(int maxConcurrent) {
        workers.allow(checks.atLeast(0, "maxConcurrent", maxConcurrent));
        gate.setMaxConcurrent(maxConcurrent);
        resizeRoom();
    }

    @Override
    public void setQueueSize(int queueSize) {
        gate.setQueueSize(checks.atLeast(0, "queueSize", queueSize));
        resizeRoom();
    }

    private void resizeRoom() {
        if (room != null) {
            room.resize();
        }
    }

    @Override
    public void addListener(LimiterListener listener) {
        gate.listeners().add(listener);
    }

    @Override
    public void removeListener(LimiterListener listener) {
        gate.listeners().remove(listener);
    }

    @Override
    public String toString() {
        return "LimitedExecutor '" + name() + "' (" + (shutdown ? "shut down, " : "") + stats() + ")";
    }
}
