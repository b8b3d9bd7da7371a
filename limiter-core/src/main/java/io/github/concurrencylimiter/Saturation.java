package io.github.concurrencylimiter;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What becomes of a new task that the gate has rejected. */
record Saturation(SaturationPolicy policy, @Nullable BiConsumer<Runnable, Rejection> handler) {

    /** Runs on the submitting thread, and throws to the submitter. */
    void handle(SubmittedTask task, Rejection rejection) {
        if (rejection.reason() != Rejection.Reason.FULL) {
            throw new CallRejectedException(rejection);
        } else if (handler != null) {
            handler.accept(task.asSubmitted(), rejection);
        } else if (policy == SaturationPolicy.CALLER_RUNS) {
            task.run();
        } else if (dropsNewTask(rejection) && task.evictable()) {
            task.drop();
        } else {
            throw new CallRejectedException(rejection);
        }
    }

    /** With a queue, {@code DISCARD_OLDEST} only rejects a newcomer because the oldest task cannot be dropped. */
    private boolean dropsNewTask(Rejection rejection) {
        return policy == SaturationPolicy.DISCARD
                || (policy == SaturationPolicy.DISCARD_OLDEST && !rejection.hadQueue());
    }
}
