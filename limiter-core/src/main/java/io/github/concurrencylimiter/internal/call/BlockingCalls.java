package io.github.concurrencylimiter.internal.call;

import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter.Task;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.internal.call.Admission.Refused;
import io.github.concurrencylimiter.internal.call.BorrowedPermit.Need;
import io.github.concurrencylimiter.internal.gate.BlockingWaiter;
import io.github.concurrencylimiter.internal.gate.CallOptions;
import io.github.concurrencylimiter.internal.gate.Gate;
import io.github.concurrencylimiter.internal.gate.Lane;
import io.github.concurrencylimiter.internal.gate.LimitRule.Ending;
import io.github.concurrencylimiter.internal.gate.Loan;
import io.github.concurrencylimiter.internal.gate.Waiter.Patience;
import io.github.concurrencylimiter.internal.support.StackSpace;
import java.lang.StackWalker.StackFrame;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Calls that wait, run and fall back on the caller's thread. */
@SuppressWarnings("try") // An entry is only there to be closed.
final class BlockingCalls {

    private final Gate gate;
    private final Holders holders;

    BlockingCalls(Gate gate, Holders holders) {
        this.gate = gate;
        this.holders = holders;
    }

    /** Whether this frame is that of the thread's base call, with its task running on top. */
    static boolean runsBaseCall(StackFrame frame, StackFrame callee) {
        return frame.getClassName().equals(BlockingCalls.class.getName())
                && !callee.getClassName().equals(BlockingCalls.class.getName())
                && frame.getMethodName().startsWith("callAsBase");
    }

    /** For a call that inherits nothing, on a thread with this idle state. */
    <T extends @Nullable Object, X extends Throwable> T callAsBase(
            @Nullable Object[] thread,
            CallOptions options,
            Task<? extends T, X> task,
            Function<? super Rejection, ? extends T> fallback)
            throws X {
        // The compiler would read the fields anew after each atomic step, which costs a tenth of a call.
        Gate gate = this.gate;
        Holders holders = this.holders;
        int permits = gate.tryEnterScoped(options);
        if (permits == 0) {
            return callWithLock(thread, options, task, fallback);
        }
        Holding holding = null;
        try {
            ThreadScopes.beginBaseCall(thread, gate, permits, options.priority());
            holding = holders.addThisThread(options);
            return task.call();
        } finally {
            if (ThreadScopes.endBaseCall(thread)) {
                ThreadScopes.endBaseLoan(thread, new GatePermit(holders, options, permits, holding));
            } else {
                holders.remove(holding);
                gate.leave(permits);
            }
        }
    }

    private <T extends @Nullable Object, X extends Throwable> T callWithLock(
            @Nullable Object[] thread,
            CallOptions options,
            Task<? extends T, X> task,
            Function<? super Rejection, ? extends T> fallback)
            throws X {
        // Made first, since there may be too little stack to load its class afterwards.
        InLane call = options.hasKey() ? new InLane(holders) : null;
        if (call != null && (call.lane = gate.tryEnterWithKey(options)) != null) {
            return callAsBaseInLane(thread, call, options, task);
        }
        Rejection rejection = gate.tryReject(options, Patience.WAITS);
        if (rejection != null) {
            return fallback.apply(rejection);
        }
        StackSpace.requireForCall();
        return runOrFallBack(
                await(new BlockingWaiter(options, Patience.WAITS), Scope.EMPTY, true), Scope.EMPTY, task, fallback);
    }

    /** A base call with a key, which needed no waiter. */
    private static final class InLane implements Loan.Owner {
        final Holders holders;

        @Nullable
        Lane lane;

        @Nullable
        Holding holding;

        InLane(Holders holders) {
            this.holders = holders;
        }

        @Override
        public void giveBack(Ending ending) {
            holders.remove(holding);
            if (lane != null) {
                holders.gate.leave(lane);
            }
        }
    }

    private <T extends @Nullable Object, X extends Throwable> T callAsBaseInLane(
            @Nullable Object[] thread, InLane call, CallOptions options, Task<? extends T, X> task) throws X {
        try {
            ThreadScopes.beginBaseCall(thread, gate, 1, options.priority());
            ThreadScopes.setBaseKey(thread, options.key());
            call.holding = holders.addThisThread(options);
            return task.call();
        } finally {
            ThreadScopes.setBaseKey(thread, null);
            if (ThreadScopes.endBaseCall(thread)) {
                ThreadScopes.endBaseLoan(thread, call);
            } else {
                call.giveBack(Ending.SUCCEEDED);
            }
        }
    }

    /**
     * For any other call.
     *
     * @param scope what it may borrow from
     * @param added what its task and its fallback have beyond what the thread has now
     */
    <T extends @Nullable Object, X extends Throwable> T call(
            CallOptions options,
            Scope scope,
            Scope added,
            Task<? extends T, X> task,
            Function<? super Rejection, ? extends T> fallback)
            throws X {
        return runOrFallBack(admit(options, Patience.WAITS, scope, true), added, task, fallback);
    }

    private static <T extends @Nullable Object, X extends Throwable> T runOrFallBack(
            Admission admission,
            Scope added,
            Task<? extends T, X> task,
            Function<? super Rejection, ? extends T> fallback)
            throws X {
        if (admission instanceof CallPermit permit) {
            Ending ending = Ending.FAILED;
            try (CallScope.Entry entry = added.inside(permit).enter()) {
                T result = task.call();
                ending = Ending.SUCCEEDED;
                return result;
            } finally {
                permit.close(ending);
            }
        }
        try (CallScope.Entry entry = added.enter()) {
            return fallback.apply(((Refused) admission).rejection());
        }
    }

    /**
     * Borrows a permit from the scope, or takes one from the gate, whichever is possible first.
     *
     * @param staysOnThread whether the call will run on this thread, which a warning about it may then show
     */
    Admission admit(CallOptions options, Patience patience, Scope scope, boolean staysOnThread) {
        Loan lender = scope.loans.isEmpty() ? null : scope.tryBorrow(gate);
        if (lender != null) {
            long maxWaitNanos = patience == Patience.WAITS ? options.maxWaitNanos() : 0;
            return borrow(options, lender, scope, maxWaitNanos, staysOnThread);
        }
        int permits = gate.tryEnter(options);
        if (permits > 0) {
            return new GatePermit(holders, options, permits, track(options, staysOnThread));
        }
        Rejection rejection = gate.tryReject(options, patience);
        if (rejection != null) {
            return new Refused(rejection);
        }
        // It might wait for that holder, which cannot end before this call has.
        boolean mayWait = !ThreadScopes.hasBuriedHolder(gate);
        return await(new BlockingWaiter(options, mayWait ? patience : Patience.NEVER_WAITS), scope, staysOnThread);
    }

    private Admission await(BlockingWaiter waiter, Scope scope, boolean staysOnThread) {
        CallOptions options = waiter.options();
        if (!waiter.enter(gate)) {
            scope.offerLoansTo(waiter, gate);
            waiter.parkUntilDecided(gate);
            scope.forget(waiter);
        }
        gate.listeners().report(waiter);
        Rejection rejection = waiter.rejection();
        if (rejection != null) {
            return new Refused(rejection);
        }
        Loan lender = waiter.lender();
        return lender != null
                ? borrow(options, lender, scope, waiter.timeLeftNanos(), staysOnThread)
                : new GatePermit(holders, waiter, waiter.holdsPermits() ? track(options, staysOnThread) : null);
    }

    private Admission borrow(CallOptions options, Loan lender, Scope scope, long maxWaitNanos, boolean staysOnThread) {
        BorrowedPermit permit = null;
        boolean admitted = false;
        try {
            permit = new BorrowedPermit(gate, options, lender);
            // A call or run never waits for its key's share.
            long wait = staysOnThread || !options.hasKey() || ThreadScopes.hasBuriedHolder(gate) ? 0 : maxWaitNanos;
            for (Need need = permit.nextNeed(scope, wait); need != null; need = permit.nextNeed(scope, wait)) {
                BlockingWaiter waiter = need.askedBy(new BlockingWaiter(need.options(), need.patience()));
                Admission part = await(waiter, Scope.EMPTY, staysOnThread);
                if (!(part instanceof GatePermit taken)) {
                    return part;
                }
                permit.add(taken);
            }
            admitted = true;
            return permit;
        } finally {
            if (permit == null) {
                lender.takeBack();
            } else if (!admitted) {
                permit.closeAsFailed();
            }
        }
    }

    private @Nullable Holding track(CallOptions options, boolean staysOnThread) {
        return staysOnThread ? holders.addThisThread(options) : holders.addDetached(options);
    }
}
