package io.github.concurrencylimiter;

import io.github.concurrencylimiter.Rejection.Reason;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A call that waits on its own thread. */
final class BlockingWaiter extends Waiter {

    private final Thread thread = Thread.currentThread();

    private BlockingWaiter(@Nullable Key key, Patience patience) {
        super(key, patience);
    }

    /** Enters the gate, and returns once the call is admitted or rejected and the listeners have been told. */
    static Waiter await(Gate gate, @Nullable Key key, Patience patience) {
        return await(gate, key, patience, Long.MAX_VALUE);
    }

    /** The same, for a call that may have less time than the gate's timeout. */
    static Waiter await(Gate gate, @Nullable Key key, Patience patience, long mostNanos) {
        BlockingWaiter waiter = new BlockingWaiter(key, patience);
        if (waiter.thread.isInterrupted()) {
            // Known in advance, so that a call that will not stay evicts nobody.
            waiter.gaveUp = Reason.INTERRUPTED;
        }
        if (!gate.enter(waiter)) {
            waiter.parkUntilDecided(gate, Math.min(mostNanos, waiter.timeoutNanos));
        }
        gate.listeners().report(waiter);
        return waiter;
    }

    private void parkUntilDecided(Gate gate, long mostNanos) {
        long start = System.nanoTime();
        boolean interrupted = false;
        // A call that may not wait only awaits the permit store's answer, which comes in bounded time.
        boolean hasDeadline = mayWait && mostNanos < Long.MAX_VALUE;
        while (!isDecided()) {
            long remaining = mostNanos - (System.nanoTime() - start);
            if (Thread.interrupted()) {
                interrupted = true;
                gate.giveUp(this, Reason.INTERRUPTED);
            } else if (gate.isNudged(this)) {
                gate.followNudge();
            } else if (!hasDeadline) {
                LockSupport.park(gate);
            } else if (remaining > 0) {
                LockSupport.parkNanos(gate, remaining);
            } else {
                hasDeadline = false;
                gate.giveUp(this, Reason.TIMEOUT);
            }
        }
        if (interrupted) {
            thread.interrupt();
        }
    }

    @Override
    void wake() {
        if (thread != Thread.currentThread()) {
            LockSupport.unpark(thread);
        }
    }
}
