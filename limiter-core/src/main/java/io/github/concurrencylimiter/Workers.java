package io.github.concurrencylimiter;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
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

    private final Gate gate;
    private final @Nullable Room room;
    private final OwnThreads own;
    private final @Nullable BorrowedThreads borrowed;

    /** Each thread that is in a worker, with its outermost one: a pool may run one worker inside another. */
    private final ConcurrentMap<Thread, Worker> working = new ConcurrentHashMap<>();

    private final CountDownLatch terminated = new CountDownLatch(1);
    private volatile boolean gateClosed;
    private volatile boolean interrupting;

    Workers(Gate gate, @Nullable Room room, OwnThreads own, @Nullable Executor runOn) {
        this.gate = gate;
        this.room = room;
        this.own = own;
        this.borrowed = runOn == null ? null : new BorrowedThreads(runOn);
    }

    boolean hasRoomGate() {
        return room != null;
    }

    boolean includeCurrentThread() {
        return working.containsKey(Thread.currentThread());
    }

    void allow(int maxConcurrent) {
        own.allow(maxConcurrent);
    }

    /** Starts a task that was admitted at once. If there is no thread for it, the permit goes back and this throws. */
    void startNew(SubmittedTask task) {
        try {
            start(task);
        } catch (Throwable refusal) {
            gate.leave();
            taskEnded();
            throw refusal;
        }
    }

    /** Starts a task that was admitted from the queue. If this throws, the gate takes the permit back. */
    void startQueued(SubmittedTask task) {
        try {
            start(task);
        } catch (Throwable refusal) {
            if (borrowed == null || task.canBeFailed()) {
                throw refusal;
            }
            // Its submitter has gone and there is no future to tell, so the only way not to lose it is to run it.
            own.execute(new Worker(task, false));
        }
    }

    private void start(SubmittedTask task) {
        Worker worker = new Worker(task, true);
        try {
            if (borrowed == null) {
                own.execute(worker);
            } else {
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
        boolean withdrawn = gate.cancel(task);
        if (withdrawn) {
            taskEnded();
        }
        return withdrawn;
    }

    void leftQueueWithoutRunning(SubmittedTask task) {
        taskEnded();
        gate.listeners().report(task);
    }

    private void taskEnded() {
        if (room != null) {
            room.leave();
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
            LimiterStats stats = gate.stats();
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

        private void runIsolated(SubmittedTask task, Thread thread) {
            Thread.interrupted();
            gate.listeners().report(task);
            if (interrupting) {
                thread.interrupt();
            }
            try {
                task.run();
            } catch (Throwable failure) {
                Followups.runLogged(() -> thread.getUncaughtExceptionHandler().uncaughtException(thread, failure));
            }
        }

        private @Nullable SubmittedTask leaveAndTakeNext() {
            if (!takesNext) {
                gate.leave();
                return null;
            }
            if (borrowed == null) {
                return (SubmittedTask) gate.leaveAndTakeNext();
            }
            borrowed.beforePermitReturns();
            SubmittedTask next = (SubmittedTask) gate.leaveAndTakeNext();
            borrowed.afterPermitReturned(next == null);
            return next;
        }
    }
}
