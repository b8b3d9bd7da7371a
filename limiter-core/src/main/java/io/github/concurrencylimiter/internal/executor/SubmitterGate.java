package io.github.concurrencylimiter.internal.executor;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.SaturationPolicy;
import io.github.concurrencylimiter.internal.gate.BlockingWaiter;
import io.github.concurrencylimiter.internal.gate.CallOptions;
import io.github.concurrencylimiter.internal.gate.Gate;
import io.github.concurrencylimiter.internal.gate.GateSpec;
import io.github.concurrencylimiter.internal.gate.Settings;
import io.github.concurrencylimiter.internal.gate.TaskGate;
import io.github.concurrencylimiter.internal.gate.Waiter.Patience;
import io.github.concurrencylimiter.internal.support.YieldingLock;
import java.time.Duration;

/**
 * The gate at which submitters wait under {@link SaturationPolicy#BLOCK}. It has a place for each of the executor's
 * permits and each place in its queue.
 *
 * <p>A task takes its place here before it enters the executor's gate, and gives it back after it has left that gate. So
 * whoever has a place here finds room there.
 */
final class SubmitterGate {

    private final TaskGate tasks;
    private final TaskGate submitters;

    SubmitterGate(TaskGate tasks, GateSpec spec, Duration blockTimeout) {
        this.tasks = tasks;
        this.submitters = new TaskGate(
                Gate.open(spec, Settings.of(places(), Integer.MAX_VALUE, blockTimeout), new YieldingLock()));
    }

    boolean tryEnter() {
        return submitters.tryEnter();
    }

    /** Takes a place, or throws a rejection that is counted and worded as the executor's. */
    void enter(Patience patience, long mostNanos) {
        CallOptions options = CallOptions.NONE.withMaxWaitNanos(mostNanos);
        Rejection refused =
                BlockingWaiter.await(submitters.gate(), options, patience).rejection();
        if (refused != null) {
            throw new CallRejectedException(
                    tasks.rejectOutside(refused.reason(), refused.waited().toNanos()));
        }
    }

    void leave() {
        submitters.leave();
    }

    /** Follows a change of the executor's settings. They are read under this gate's lock, so the last change wins. */
    void resize() {
        submitters.gate().update(settings -> settings.withMaxConcurrent(places()));
    }

    void close() {
        submitters.close();
        submitters.rejectWaiters();
    }

    private int places() {
        Settings settings = tasks.gate().settings();
        return (int) Math.min(Integer.MAX_VALUE, (long) settings.limit() + settings.queueSize());
    }
}
