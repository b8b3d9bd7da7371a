package io.github.concurrencylimiter;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A call that waits without a thread.
 *
 * <p>Whoever takes the call out of {@link #pending} ends it: by resuming it, withdrawing it, or failing to resume it.
 * From then on nothing here keeps the user's task reachable.
 */
final class AsyncWaiter<T extends @Nullable Object> extends Waiter implements Runnable {

    private final Gate gate;
    private final AsyncCalls calls;
    private final AtomicReference<@Nullable AsyncCall<T>> pending;
    private final CompletableFuture<T> result = new WithdrawingFuture<>(this::withdraw);
    private volatile @Nullable Timeouts timeouts;

    // Plain fields: they matter only when the thread that reads them is the one that wrote them.
    private @Nullable Thread handingOver;
    private boolean ranInline;

    AsyncWaiter(AsyncCalls calls, @Nullable Key key, AsyncCall<T> call) {
        super(key, Patience.WAITS);
        this.calls = calls;
        this.gate = calls.gate;
        this.pending = new AtomicReference<>(call);
    }

    /** Enters the gate. Never blocks and never throws. */
    CompletableFuture<T> enter() {
        try {
            if (gate.enter(this)) {
                run();
            } else if (mayWait) {
                startTimeout();
            }
        } catch (Throwable failure) {
            // A key's equals threw, or the timer could not start its thread.
            result.completeExceptionally(failure);
        }
        return result;
    }

    private void startTimeout() {
        Timeouts chosen = calls.timeoutsOf(timeoutNanos);
        // Set first: whoever decides this call either finds it here, or has decided before the start looks.
        timeouts = chosen;
        chosen.start(this);
    }

    private void stopTimeout() {
        Timeouts chosen = timeouts;
        if (chosen != null) {
            chosen.stop(this);
        }
    }

    private void withdraw() {
        if (!isDecided() && lane != null && gate.cancel(this)) {
            pending.set(null);
            stopTimeout();
        } else if ((isAdmitted() || rejection() != null) && pending.getAndSet(null) != null) {
            // Not left to the resume executor, which may be far behind, or may have dropped this call.
            gate.listeners().report(this);
            returnUnusedPermit();
        }
    }

    private void returnUnusedPermit() {
        if (isAdmitted()) {
            gate.leave(this, true);
        }
    }

    @Override
    void wake() {
        stopTimeout();
        handingOver = Thread.currentThread();
        try {
            calls.resumeOn.execute(this);
        } catch (Throwable failure) {
            // An executor may throw and still run the task. Then only one of the two may act.
            if (pending.getAndSet(null) != null) {
                throw failure;
            }
        } finally {
            handingOver = null;
        }
        if (ranInline && pending.getAndSet(null) != null) {
            throw new IllegalStateException("The resumeOn executor of limiter '" + gate.name()
                    + "' ran a task inline. It must hand its tasks to another thread, or run them later.");
        }
    }

    @Override
    void wakeFailed(Throwable failure) {
        gate.listeners().report(this);
        result.completeExceptionally(failure);
    }

    @Override
    public void run() {
        if (handingOver == Thread.currentThread()) {
            ranInline = true;
            return;
        }
        AsyncCall<T> call = pending.getAndSet(null);
        if (call == null) {
            return;
        }
        gate.listeners().report(this);
        Rejection rejection = rejection();
        if (result.isDone()) {
            // The caller left just now, perhaps while the listeners ran.
            returnUnusedPermit();
        } else if (rejection == null) {
            call.admitted(new GatePermit(gate, this), result);
        } else {
            call.rejected(rejection, result);
        }
    }
}
