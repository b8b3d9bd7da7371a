package io.github.concurrencylimiter.spring.method.propagation;

import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;

/**
 * The thread-bound context of one async call, captured before the call can queue.
 *
 * <p>It is restored only for a call that goes on later. One that is decided at once still has it, and a decorator that
 * clears up after its task would wipe it from the caller's own thread.
 */
public final class Caller implements Executor {

    private final Runnable inContext;

    // Plain fields: they matter only when the thread that reads them is the one that wrote them.
    private @Nullable Thread calling = Thread.currentThread();
    private @Nullable Supplier<?> step;
    private @Nullable Object outcome;

    public Caller(TaskDecorator propagation) {
        inContext = propagation.decorate(() -> {
            Supplier<?> next = step;
            if (next != null) {
                outcome = next.get();
            }
        });
    }

    /** Says that the caller's thread has gone back to its own work. */
    public void returned() {
        calling = null;
    }

    /** Takes the call's next step in the caller's context. */
    public <T> T resume(Supplier<T> next) {
        return calling == Thread.currentThread() ? next.get() : restoring(next);
    }

    /** Takes a step that is known to come after the caller's thread went back to its own work. */
    @Override
    public void execute(Runnable next) {
        restoring(() -> {
            next.run();
            return next;
        });
    }

    @SuppressWarnings("unchecked") // The outcome is what this step gave.
    private <T> T restoring(Supplier<T> next) {
        step = next;
        try {
            inContext.run();
        } finally {
            step = null;
        }
        if (outcome == null) {
            throw new IllegalStateException("A TaskDecorator did not run the limited call that it was given");
        }
        return (T) outcome;
    }
}
