package io.github.concurrencylimiter;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** An admission that leaves the gate on its first close, and on no other. */
final class GatePermit implements Permit {

    private static final AtomicIntegerFieldUpdater<GatePermit> CLOSED =
            AtomicIntegerFieldUpdater.newUpdater(GatePermit.class, "closed");

    private final Gate gate;
    private final @Nullable Waiter waiter;

    @SuppressWarnings("UnusedVariable") // Used through CLOSED.
    private volatile int closed;

    /** The waiter is null for a call that took the lock-free path. */
    GatePermit(Gate gate, @Nullable Waiter waiter) {
        this.gate = gate;
        this.waiter = waiter;
    }

    @Override
    public void close() {
        leave(false);
    }

    @Override
    public void closeAsFailed() {
        leave(true);
    }

    private void leave(boolean failed) {
        if (CLOSED.getAndSet(this, 1) != 0) {
            return;
        }
        if (waiter == null) {
            gate.leave();
        } else {
            gate.leave(waiter, failed);
        }
    }

    @Override
    public String toString() {
        return "Permit of limiter '" + gate.name() + "'";
    }
}
