package io.github.concurrencylimiter.internal.executor;

import io.github.concurrencylimiter.Holder;
import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.LimiterListener;
import io.github.concurrencylimiter.LimiterSettings;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.SaturationPolicy;
import io.github.concurrencylimiter.internal.call.Holders;
import io.github.concurrencylimiter.internal.gate.CallOptions;
import io.github.concurrencylimiter.internal.gate.Gate;
import io.github.concurrencylimiter.internal.gate.Settings;
import io.github.concurrencylimiter.internal.gate.TaskGate;
import io.github.concurrencylimiter.internal.gate.Waiter;
import io.github.concurrencylimiter.internal.gate.Waiter.Patience;
import io.github.concurrencylimiter.internal.support.Log;
import io.github.concurrencylimiter.internal.support.YieldingLock;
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
public final class GateExecutor implements LimitedExecutor {

    private static final long NO_TIMEOUT = Long.MAX_VALUE;

    /** How often {@link #close} looks whether the tasks that it waits for can still run. */
    private static final long CLOSE_CHECK_MILLIS = 100;

    private final Gate gate;
    private final TaskGate tasks;
    private final @Nullable SubmitterGate submitters;
    private final Holders holders;
    private final Workers workers;
    private final Saturation saturation;
    private final @Nullable UnaryOperator<Runnable> decorator;

    public GateExecutor(ExecutorSpec spec, Settings settings) {
        this.gate = Gate.open(spec.gateOfTasks(), settings, new YieldingLock());
        this.tasks = new TaskGate(gate);
        this.submitters = spec.policy() == SaturationPolicy.BLOCK
                ? new SubmitterGate(tasks, spec.gateOfSubmitters(), spec.blockTimeout())
                : null;
        this.holders = new Holders(gate, spec.warnIfHeldFor());
        this.workers = new Workers(tasks, submitters, holders, spec.runOn());
        this.saturation = new Saturation(spec.policy(), spec.handler());
        this.decorator = spec.decorator();
    }

    @Override
    public void execute(Runnable task) {
        submitWithin(task, NO_TIMEOUT);
    }

    private void submitWithin(Runnable runnable, long mostNanosBlocked) {
        SubmittedTask task = new SubmittedTask(workers, runnable, decorator);
        if (submitters != null && !submitters.tryEnter()) {
            // A worker could be waiting for itself.
            submitters.enter(workers.includeCurrentThread() ? Patience.NEVER_WAITS : Patience.WAITS, mostNanosBlocked);
        }
        if (tasks.tryEnter()) {
            workers.startNew(task);
            return;
        }
        Rejection rejection = submitters == null ? gate.tryReject(CallOptions.NONE, Patience.WAITS) : null;
        if (rejection == null) {
            if (!task.enter(gate)) {
                task.withdrawWhenDone();
                return;
            }
            rejection = task.rejection();
            if (rejection == null) {
                workers.startNew(task);
                return;
            }
            // Only a closed gate rejects a task that passed the submitters' gate, and then its place there is of no use
            // to anyone.
            task.report();
        }
        if (saturation.policy() != SaturationPolicy.CALLER_RUNS) {
            workers.yieldToAdmittedTasks();
        }
        saturation.handle(task, rejection, gate.settings().queueSize());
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
        tasks.close();
        if (submitters != null) {
            submitters.close();
        }
        workers.drain();
    }

    @Override
    public List<Runnable> shutdownNow() {
        shutdown();
        // First, or an interrupted worker would start the next task.
        List<Runnable> queued = new ArrayList<>();
        for (Waiter waiter : tasks.rejectWaiters()) {
            queued.add(((SubmittedTask) waiter).asSubmitted());
        }
        workers.interrupt();
        return queued;
    }

    /** Replaces the method of JDK 19 and later, which at a limit of 0 would wait for ever for the queued tasks. */
    @SuppressWarnings("MissingOverride") // There is none on JDK 17.
    public void close() {
        shutdown();
        boolean interrupted = false;
        while (!isTerminated()) {
            LimiterStats now = stats();
            if (now.limit() == 0 && now.running() == 0 && now.waiting() > 0) {
                int dropped = tasks.rejectWaiters().size();
                Log.warn(
                        "Executor '" + name() + "' was closed at a limit of 0, and dropped " + dropped + " tasks",
                        null);
            }
            try {
                boolean unused = awaitTermination(CLOSE_CHECK_MILLIS, TimeUnit.MILLISECONDS);
            } catch (InterruptedException stopWaiting) {
                interrupted = true;
                shutdownNow();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isShutdown() {
        return tasks.isClosed();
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
    public List<Holder> holders() {
        return holders.list();
    }

    @Override
    public LimiterSettings settings() {
        return gate.settings();
    }

    @Override
    public LimiterSettings update(UnaryOperator<LimiterSettings> change) {
        LimiterSettings replaced = gate.update(settings -> {
            LimiterSettings changed = change.apply(settings);
            // First, as a larger limit starts queued tasks at once.
            workers.allow(changed.maxConcurrent());
            return changed;
        });
        holders.followSettings();
        if (submitters != null) {
            submitters.resize();
        }
        return replaced;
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
        return "LimitedExecutor '" + name() + "' (" + (isShutdown() ? "shut down, " : "") + stats() + ")";
    }
}
