package io.github.concurrencylimiter.internal.call;

import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.internal.call.BorrowedPermit.Need;
import io.github.concurrencylimiter.internal.gate.CallOptions;
import io.github.concurrencylimiter.internal.gate.Gate;
import io.github.concurrencylimiter.internal.gate.Loan;
import io.github.concurrencylimiter.internal.gate.Waiter.Patience;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Calls that wait without a thread, and what they share: their gate, their timeouts and where they resume. */
final class AsyncCalls {

    final Gate gate;
    final Holders holders;
    final Executor resumeOn;

    private volatile Timeouts ofQueue;

    AsyncCalls(Gate gate, Holders holders, Executor resumeOn) {
        this.gate = gate;
        this.holders = holders;
        this.resumeOn = resumeOn;
        this.ofQueue = new Timeouts(gate, 0);
    }

    /** Makes the call. It never blocks, and throws only if the stack overflows before the call has begun. */
    <T extends @Nullable Object> CompletableFuture<T> submit(CallOptions options, Scope scope, AsyncCall<T> call) {
        Loan lender = scope.loans.isEmpty() ? null : scope.tryBorrow(gate);
        if (lender != null) {
            WithdrawingFuture<T> result = new WithdrawingFuture<>(() -> {});
            borrow(options, lender, scope, call, result);
            return result;
        }
        int permits = gate.tryEnter(options);
        if (permits == 0) {
            return new AsyncWaiter<>(this, options, Patience.WAITS, scope, call).enter();
        }
        CompletableFuture<T> result = new CompletableFuture<>();
        call.admitted(new GatePermit(holders, options, permits, holders.addDetached(options)), result);
        return result;
    }

    /** Goes on with a call to which the lender has been lent. Never throws. */
    <T extends @Nullable Object> void borrow(
            CallOptions options, Loan lender, Scope scope, AsyncCall<T> call, WithdrawingFuture<T> result) {
        Borrowing<T> borrowing;
        try {
            borrowing = new Borrowing<>(this, new BorrowedPermit(gate, options, lender), scope, call, result);
        } catch (Throwable failure) {
            lender.takeBack();
            result.completeExceptionally(failure);
            return;
        }
        borrowing.proceed();
    }

    /**
     * Takes what a borrower still needs, which may come later and on another thread. The gate's answer and the caller's
     * leaving race to complete each part's future: with true, and with false.
     */
    private record Borrowing<T extends @Nullable Object>(
            AsyncCalls calls, BorrowedPermit permit, Scope scope, AsyncCall<T> call, WithdrawingFuture<T> result)
            implements AsyncCall<Boolean> {

        void proceed() {
            try {
                Need need = permit.nextNeed(scope, permit.options().maxWaitNanos());
                if (result.isDone()) {
                    permit.closeAsFailed();
                } else if (need == null) {
                    call.admitted(permit, result);
                } else {
                    ask(need);
                }
            } catch (Throwable failure) {
                fail(failure);
            }
        }

        @SuppressWarnings("FutureReturnValueIgnored") // A failure goes into the result.
        private void ask(Need need) {
            CompletableFuture<Boolean> answered = need.askedBy(
                            new AsyncWaiter<>(calls, need.options(), need.patience(), Scope.EMPTY, this))
                    .enter();
            answered.exceptionally(this::fail);
            if (!answered.isDone()) {
                // Not the field, through which the result would keep the user's task reachable.
                BorrowedPermit unused = permit;
                result.withdrawBy(() -> {
                    if (answered.complete(false)) {
                        unused.closeAsFailed();
                    }
                });
            }
        }

        @Override
        public void admitted(CallPermit part, CompletableFuture<Boolean> answered) {
            if (answered.complete(true)) {
                permit.add((GatePermit) part);
                proceed();
            } else {
                part.closeAsFailed();
            }
        }

        @Override
        public void rejected(Rejection rejection, CompletableFuture<Boolean> answered) {
            if (answered.complete(true)) {
                permit.closeAsFailed();
                if (!result.isDone()) {
                    call.rejected(rejection, result);
                }
            }
        }

        private boolean fail(Throwable failure) {
            permit.closeAsFailed();
            return result.completeExceptionally(failure);
        }
    }

    /**
     * Calls that wait for the queue's timeout share one line. When that changes a new line starts, and the old one runs
     * out by itself; if two threads start one, both work. A call with a shorter wait of its own has a line to itself.
     */
    Timeouts timeoutsOf(long timeoutNanos, CallOptions options) {
        Timeouts timeouts = ofQueue;
        if (timeouts.timeoutNanos() != timeoutNanos) {
            timeouts = new Timeouts(gate, timeoutNanos);
            if (timeoutNanos < options.maxWaitNanos() || timeoutNanos == Long.MAX_VALUE) {
                ofQueue = timeouts;
            }
        }
        return timeouts;
    }
}
