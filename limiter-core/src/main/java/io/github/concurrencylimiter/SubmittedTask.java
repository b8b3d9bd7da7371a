package io.github.concurrencylimiter;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletableFuture.AsynchronousCompletionTask;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An executor's task at the gate. However it ends, its future ends too, if it has one within reach. */
final class SubmittedTask extends Waiter {

    private final Workers workers;
    private final Runnable task;
    private final @Nullable Runnable decorated;
    private boolean passedDecorator;

    SubmittedTask(Workers workers, Runnable task, @Nullable UnaryOperator<Runnable> decorator) {
        super(null, Patience.WAITS);
        this.workers = workers;
        this.task = Objects.requireNonNull(task, "task");
        this.decorated = decorator == null
                ? null
                : Objects.requireNonNull(decorator.apply(this::runInsideDecorator), "The taskDecorator returned null");
    }

    Runnable asSubmitted() {
        return task;
    }

    void run() {
        if (decorated == null) {
            task.run();
            return;
        }
        try {
            decorated.run();
        } catch (Throwable failure) {
            fail(failure);
            throw failure;
        } finally {
            if (!passedDecorator) {
                drop();
            }
        }
    }

    private void runInsideDecorator() {
        passedDecorator = true;
        task.run();
    }

    /** These two kinds of task complete a future that only they can reach. */
    @Override
    boolean evictable() {
        return !(task instanceof Future<?> && task.getClass().getNestHost() == ExecutorCompletionService.class)
                && !(task instanceof AsynchronousCompletionTask);
    }

    @Override
    boolean hasReservedPlace() {
        return workers.hasRoomGate();
    }

    void drop() {
        if (task instanceof Future<?> future && evictable()) {
            future.cancel(false);
        }
    }

    boolean canBeFailed() {
        return task instanceof TaskFuture<?> || task instanceof CompletableFuture<?>;
    }

    private void fail(Throwable failure) {
        if (task instanceof TaskFuture<?> future) {
            future.fail(failure);
        } else if (task instanceof CompletableFuture<?> future) {
            future.completeExceptionally(failure);
        }
    }

    /** Has the task leave the queue as soon as its future ends. */
    void withdrawWhenDone() {
        if (task instanceof TaskFuture<?> future) {
            future.withdrawWhenDone(this);
        } else if (task instanceof CompletableFuture<?> future) {
            var unused = future.handle((result, failure) -> withdraw());
        }
    }

    boolean withdraw() {
        return !isDecided() && workers.withdraw(this);
    }

    @Override
    void wake() {
        if (isAdmitted()) {
            workers.startQueued(this);
        } else {
            Followups.runLogged(this::drop);
            workers.leftQueueWithoutRunning(this);
        }
    }

    @Override
    void wakeFailed(Throwable failure) {
        if (!canBeFailed()) {
            Log.failure("No thread could be started for a queued task, so it was dropped", failure);
        }
        fail(failure);
        Followups.runLogged(this::drop);
        workers.leftQueueWithoutRunning(this);
    }
}
