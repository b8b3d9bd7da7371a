package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.Rejection.Reason;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;

/** A call that waits on its own thread. */
public final class BlockingWaiter extends Waiter {

    private final Thread thread = Thread.currentThread();

    public BlockingWaiter(CallOptions options, Patience patience) {
        super(options, patience);
    }

    /** Enters the gate, and returns once the call is admitted or rejected and the listeners have been told. */
    public static Waiter await(Gate gate, CallOptions options, Patience patience) {
        BlockingWaiter waiter = new BlockingWaiter(options, patience);
        if (!waiter.enter(gate)) {
            waiter.parkUntilDecided(gate);
        }
        gate.listeners().report(waiter);
        return waiter;
    }

    /** As {@link Gate#enter}. */
    public boolean enter(Gate gate) {
        if (thread.isInterrupted()) {
            // Known in advance, so that a call that will not stay evicts nobody.
            gaveUp = Reason.INTERRUPTED;
        }
        return gate.enter(this);
    }

    public long timeLeftNanos() {
        return timeoutAfter(waitedNanos());
    }

    public void parkUntilDecided(Gate gate) {
        if (!(thread instanceof ForkJoinWorkerThread)) {
            park(gate);
            return;
        }
        try {
            // The pool makes up for this thread, or the waiters could use up a pool that the holders need.
            ForkJoinPool.managedBlock(new ForkJoinPool.ManagedBlocker() {
                @Override
                public boolean block() {
                    park(gate);
                    return true;
                }

                @Override
                public boolean isReleasable() {
                    return isDecided();
                }
            });
        } catch (RejectedExecutionException | OutOfMemoryError | InterruptedException noSpareThread) {
            // The call is in the queue, so it must stay to hear its outcome.
            park(gate);
        }
    }

    private void park(Gate gate) {
        long start = System.nanoTime();
        boolean interrupted = false;
        // A call that may not wait only awaits the permit source's answer, which comes in bounded time.
        boolean hasDeadline = timeoutNanos > 0 && timeoutNanos < Long.MAX_VALUE;
        while (!isDecided()) {
            long remaining = timeoutNanos - (System.nanoTime() - start);
            if (Thread.interrupted()) {
                interrupted = true;
                gate.giveUp(this, Reason.INTERRUPTED);
            } else if (gate.handOff.isNudged(this)) {
                gate.decide(after -> gate.handOff.endNudge());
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
    protected void wake() {
        if (thread != Thread.currentThread()) {
            LockSupport.unpark(thread);
        }
    }
}
