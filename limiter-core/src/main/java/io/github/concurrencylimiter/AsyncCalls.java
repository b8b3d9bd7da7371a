package io.github.concurrencylimiter;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Calls that wait without a thread, and what they share: their gate, their timer and where they resume. */
final class AsyncCalls {

    final Gate gate;
    final Executor resumeOn;
    private volatile Timeouts latestTimeouts;

    AsyncCalls(Gate gate, Executor resumeOn) {
        this.gate = gate;
        this.resumeOn = resumeOn;
        this.latestTimeouts = new Timeouts(gate, 0);
    }

    /** Makes the call. Never blocks and never throws. */
    <T extends @Nullable Object> CompletableFuture<T> submit(@Nullable Key key, AsyncCall<T> call) {
        if (key == null && gate.tryEnter()) {
            CompletableFuture<T> result = new CompletableFuture<>();
            call.admitted(new GatePermit(gate, null), result);
            return result;
        }
        return new AsyncWaiter<>(this, key, call).enter();
    }

    /** A changed timeout starts a new line, and the old one runs out by itself. If two threads start one, both work. */
    Timeouts timeoutsOf(long timeoutNanos) {
        Timeouts timeouts = latestTimeouts;
        if (timeouts.timeoutNanos() != timeoutNanos) {
            timeouts = new Timeouts(gate, timeoutNanos);
            latestTimeouts = timeouts;
        }
        return timeouts;
    }
}
