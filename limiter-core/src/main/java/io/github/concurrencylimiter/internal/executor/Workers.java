package io.github.concurrencylimiter.internal.executor;

import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.internal.call.Holders;
import io.github.concurrencylimiter.internal.call.Holding;
import io.github.concurrencylimiter.internal.gate.CallOptions;
import io.github.concurrencylimiter.internal.gate.TaskGate;
import io.github.concurrencylimiter.internal.support.LimiterThreads;
import io.github.concurrencylimiter.internal.support.Log;
import io.github.concurrencylimiter.internal.support.OnDemandThreads;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs an executor's admitted tasks, and sees when the last accepted one has ended.
 *
 * <p>A worker holds one permit. When its task ends it takes the next from the queue itself, so a busy executor hands
 * nothing from thread to thread. Every accepted task, however it ends, passes through {@link #taskEnded} once, after it
 * has left the gate.
 */
final class Workers {

    /** Soon enough to use a thread that the pool has found, and seldom enough to cost nothing. */
    private static final long OFFER_AGAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** An executor's own threads are no daemons, so the JVM waits this long for them when it is done. */
    private static final int IDLE_SECONDS = 1;

    private final TaskGate tasks;
    private final @Nullable SubmitterGate submitters;
    private final Holders holders;
    private final OnDemandThreads own;
    private final @Nullable BorrowedThreads borrowed;
    private final ThreadlessTasks threadless = new ThreadlessTasks();
    private final AtomicBoolean offerIsScheduled = new AtomicBoolean();

    /** Each thread that is in a worker, with its outermost one: a pool may run one worker inside another. */
    private final ConcurrentMap<Thread, Worker> working = new ConcurrentHashMap<>();

    private final CountDownLatch terminated = new CountDownLatch(1);
    private volatile boolean gateClosed;
    private volatile boolean interrupting;

    Workers(TaskGate tasks, @Nullable SubmitterGate submitters, Holders holders, @Nullable Executor runOn) {
        this.tasks = tasks;
        this.submitters = submitters;
        this.holders = holders;
        this.own = ownThreads(tasks.gate().name(), tasks.gate().settings().limit());
        this.borrowed = runOn == null ? null : new BorrowedThreads(runOn);
    }

    /** Every job comes with a permit, so it finds a free thread, or one that has just given its own permit back. */
    private static OnDemandThreads ownThreads(String name, int limit) {
        ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
        AtomicLong started = new AtomicLong();
        return new OnDemandThreads(
                limit,
                IDLE_SECONDS,
                job -> LimiterThreads.newThread(job, name + "-" + started.incrementAndGet(), false, classLoader));
    }

    boolean includeCurrentThread() {
        return working.containsKey(Thread.currentThread());
    }

    /** Must come before the limit itself is raised. */
    void allow(int maxConcurrent) {
        own.allow(maxConcurrent);
    }

    void yieldToAdmittedTasks() {
        own.yieldToWaitingJobs();
    }

    /** Starts a task that was admitted at once. If there is no thread for it, the permit goes back and this throws. */
    void startNew(SubmittedTask task) {
        try {
            start(task);
        } catch (Throwable refusal) {
            tasks.leave();
            taskEnded();
            if (borrowed != null) {
                threadless.workerRefused(null, false).forEach(this::runOnOwnThread);
            }
            throw refusal;
        }
    }

    /** Starts a task that was admitted from the queue. If this throws, the gate takes the permit back. */
    void startQueued(SubmittedTask task) {
        try {
            start(task);
        } catch (Throwable refusal) {
            if (borrowed == null) {
                throw refusal;
            }
            List<SubmittedTask> abandoned = threadless.workerRefused(task, false);
            boolean fails = task.canBeFailed() && abandoned.contains(task);
            abandoned.stream().filter(other -> other != task || !fails).forEach(this::runOnOwnThread);
            if (fails) {
                throw refusal;
            }
            offerAgainLater();
        }
    }

    /** Its submitter has gone and no worker is left, so the only way not to lose it is to run it. */
    private void runOnOwnThread(SubmittedTask task) {
        own.execute(new Worker(task, false));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It is never cancelled.
    private void offerAgainLater() {
        if (offerIsScheduled.compareAndSet(false, true)) {
            Log.ifFails(() -> tasks.gate().timer().schedule(this::offerAgain, OFFER_AGAIN_NANOS));
        }
    }

    private void offerAgain() {
        offerIsScheduled.set(false);
        for (var next = threadless.takeOldest(); next.isPresent(); next = threadless.takeOldest()) {
            try {
                start(next.get());
            } catch (Throwable refusal) {
                threadless.workerRefused(next.get(), true).forEach(this::runOnOwnThread);
                offerAgainLater();
                return;
            }
        }
    }

    private void start(SubmittedTask task) {
        Worker worker = new Worker(task, true);
        try {
            if (borrowed == null) {
                own.execute(worker);
            } else {
                threadless.workerStarts();
                borrowed.execute(worker);
            }
        } catch (Throwable refusal) {
            // A pool may throw and still run the worker. Then only one of the two may act.
            if (worker.first.getAndSet(null) != null) {
                throw refusal;
            }
        }
    }

    boolean withdraw(SubmittedTask task) {
        boolean withdrawn = tasks.gate().cancel(task);
        if (withdrawn) {
            leftQueueWithoutRunning(task);
        }
        return withdrawn;
    }

    void leftQueueWithoutRunning(SubmittedTask task) {
        taskEnded();
        task.report();
    }

    private void taskEnded() {
        if (submitters != null) {
            submitters.leave();
        }
        terminateIfDone();
    }

    /** The gate has been closed, so the tasks that are in it are the last. */
    void drain() {
        gateClosed = true;
        own.close();
        terminateIfDone();
    }

    private void terminateIfDone() {
        if (gateClosed) {
            LimiterStats stats = tasks.gate().stats();
            if (stats.running() == 0 && stats.waiting() == 0) {
                terminated.countDown();
            }
        }
    }

    /** Interrupts the running tasks, and those that have been admitted and are yet to start. */
    void interrupt() {
        interrupting = true;
        for (Thread candidate : working.keySet()) {
            // Atomic with the worker's leaving, so that it cannot hit what a borrowed thread does next.
            working.computeIfPresent(candidate, (thread, worker) -> {
                thread.interrupt();
                return worker;
            });
        }
    }

    boolean isTerminated() {
        return terminated.getCount() == 0;
    }

    boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return isTerminated() || terminated.await(timeout, unit);
    }

    private final class Worker implements Runnable {

        private final AtomicReference<@Nullable SubmittedTask> first;
        private final boolean takesNext;

        Worker(SubmittedTask first, boolean takesNext) {
            this.first = new AtomicReference<>(first);
            this.takesNext = takesNext;
        }

        @Override
        public void run() {
            SubmittedTask task = first.getAndSet(null);
            if (task == null) {
                return;
            }
            Thread thread = Thread.currentThread();
            // A pool may run this on the submitter's thread, whose interrupt is its own.
            boolean cameInterrupted = Thread.interrupted();
            working.putIfAbsent(thread, this);
            try {
                while (task != null) {
                    runIsolated(task, thread);
                    task = leaveAndTakeNext();
                    taskEnded();
                }
            } finally {
                boolean outermost = working.remove(thread, this);
                Thread.interrupted();
                if (cameInterrupted || (interrupting && !outermost)) {
                    thread.interrupt();
                }
            }
        }

        @SuppressWarnings("try") // The entry is only there to be closed.
        private void runIsolated(SubmittedTask task, Thread thread) {
            Thread.interrupted();
            task.report();
            if (interrupting) {
                thread.interrupt();
            }
            Holding holding = holders.addThisThread(CallOptions.NONE);
            try (CallScope.Entry entry = CallScope.beginTask()) {
                task.run();
            } catch (Throwable failure) {
                Log.ifFails(() -> thread.getUncaughtExceptionHandler().uncaughtException(thread, failure));
            }
            holders.remove(holding);
        }

        private @Nullable SubmittedTask leaveAndTakeNext() {
            if (!takesNext) {
                tasks.leave();
                return null;
            }
            if (borrowed == null) {
                return (SubmittedTask) tasks.leaveAndTakeNext();
            }
            borrowed.beforePermitReturns();
            SubmittedTask next = threadless.exchange((SubmittedTask) tasks.leaveAndTakeNext());
            borrowed.afterPermitReturned(next == null);
            return next;
        }
    }
}
