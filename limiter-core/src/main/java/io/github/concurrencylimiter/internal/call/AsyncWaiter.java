package io.github.concurrencylimiter.internal.call;

import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.internal.gate.CallOptions;
import io.github.concurrencylimiter.internal.gate.LimitRule.Ending;
import io.github.concurrencylimiter.internal.gate.Listeners;
import io.github.concurrencylimiter.internal.gate.Loan;
import io.github.concurrencylimiter.internal.gate.Waiter;
import io.github.concurrencylimiter.internal.support.Line;
import io.github.concurrencylimiter.internal.support.Log;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A call that waits without a thread.
 *
 * <p>Whoever takes the call out of {@link #pending} ends it: by resuming it, withdrawing it, or failing to resume it.
 * From then on nothing here keeps the user's task or class loader reachable.
 */
final class AsyncWaiter<T extends @Nullable Object> extends Waiter implements Runnable {

    /** The call, and what is needed of its caller on another thread. */
    private record Pending<T extends @Nullable Object>(
            AsyncCall<T> call,
            Listeners listeners,
            @Nullable ClassLoader classLoader,
            String threadName,
            @Nullable Throwable takenAt) {}

    // These two are guarded by the lock of its Timeouts, and no longer change once the call has stopped waiting.
    Line.@Nullable Place<AsyncWaiter<?>> placeInTimeouts;
    long timedSince;

    private final AsyncCalls calls;
    private final Scope scope;
    private final AtomicReference<@Nullable Pending<T>> pending;
    private final WithdrawingFuture<T> result = new WithdrawingFuture<>(this::withdraw);
    private volatile @Nullable Timeouts timeouts;
    private volatile @Nullable Holding holding;

    // Plain fields: they matter only when the thread that reads them is the one that wrote them.
    private @Nullable Thread handingOver;
    private boolean ranInline;
    private @Nullable Listeners listenersOfFailure;

    AsyncWaiter(AsyncCalls calls, CallOptions options, Patience patience, Scope scope, AsyncCall<T> call) {
        super(options, patience);
        this.calls = calls;
        this.scope = scope;
        Thread caller = Thread.currentThread();
        this.pending = new AtomicReference<>(new Pending<>(
                call,
                calls.gate.listeners().forAsyncCall(),
                caller.getContextClassLoader(),
                caller.getName(),
                calls.holders.stackForWarning()));
    }

    /** Enters the gate. Never blocks and never throws. */
    CompletableFuture<T> enter() {
        try {
            if (calls.gate.enter(this)) {
                track();
                resumeHere();
            } else {
                startWaiting();
            }
        } catch (Throwable failure) {
            // A key's equals or the keyShare function threw, or the timer could not start its thread.
            result.completeExceptionally(failure);
        }
        return result;
    }

    private void startWaiting() {
        if (timeoutNanos() > 0) {
            startTimeout();
        }
        scope.offerLoansTo(this, calls.gate);
        // Whoever decided this call just now may have looked for it in the loans too early.
        if (isDecided()) {
            scope.forget(this);
        }
    }

    private void startTimeout() {
        Timeouts chosen = calls.timeoutsOf(timeoutNanos(), options());
        // Set first: whoever decides this call either finds it here, or has decided before the start looks.
        timeouts = chosen;
        chosen.start(this);
    }

    private void stopWaiting() {
        scope.forget(this);
        Timeouts chosen = timeouts;
        if (chosen != null) {
            chosen.stop(this);
        }
    }

    /** Before the call resumes, since one that is stuck in the resume executor holds its permits too. */
    private void track() {
        Pending<T> call = pending.get();
        Holding added = call != null && holdsPermits()
                ? calls.holders.addDetached(options(), call.threadName(), call.takenAt())
                : null;
        if (added != null) {
            // Set first: whoever withdraws this call either finds it here, or has done so before the check below.
            holding = added;
            if (pending.get() == null) {
                calls.holders.remove(added);
            }
        }
    }

    private void withdraw() {
        if (!isDecided() && hasEntered() && calls.gate.cancel(this)) {
            stopWaiting();
        }
        // Not left to the resume executor, which may be far behind, or may have dropped this call.
        Pending<T> call = isDecided() ? pending.getAndSet(null) : null;
        if (call != null) {
            call.listeners().report(this);
            returnUnusedPermit();
        }
    }

    private void returnUnusedPermit() {
        Loan lender = lender();
        if (lender != null) {
            lender.takeBack();
        } else if (isAdmitted()) {
            calls.holders.remove(holding);
            calls.gate.leave(this, Ending.FAILED);
        }
    }

    @Override
    protected void wake() {
        stopWaiting();
        track();
        handingOver = Thread.currentThread();
        try {
            calls.resumeOn.execute(this);
        } catch (Throwable failure) {
            // An executor may throw and still run the task. Then only one of the two may act.
            if (takeOverToFail()) {
                throw failure;
            }
        } finally {
            handingOver = null;
        }
        if (ranInline && takeOverToFail()) {
            throw new IllegalStateException("The resumeOn executor of limiter '" + calls.gate.name()
                    + "' ran a task inline. It must hand its tasks to another thread, or run them later.");
        }
    }

    private boolean takeOverToFail() {
        Pending<T> call = pending.getAndSet(null);
        if (call != null) {
            listenersOfFailure = call.listeners();
            calls.holders.remove(holding);
        }
        return call != null;
    }

    @Override
    protected void wakeFailed(Throwable failure) {
        Objects.requireNonNullElse(listenersOfFailure, calls.gate.listeners()).report(this);
        result.completeExceptionally(failure);
    }

    @Override
    @SuppressWarnings("try") // The entry is only there to be closed.
    public void run() {
        if (handingOver == Thread.currentThread()) {
            ranInline = true;
            return;
        }
        try (CallScope.Entry task = CallScope.beginTask()) {
            resumeHere();
        }
    }

    private void resumeHere() {
        Thread thread = Thread.currentThread();
        Pending<T> call = pending.getAndSet(null);
        if (call == null) {
            return;
        }
        ClassLoader own = thread.getContextClassLoader();
        useClassLoader(thread, call.classLoader());
        try {
            resume(call);
        } finally {
            useClassLoader(thread, own);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private static void useClassLoader(Thread thread, @Nullable ClassLoader loader) {
        if (thread.getContextClassLoader() != loader) {
            try {
                thread.setContextClassLoader(loader);
            } catch (SecurityException refused) {
                // Some of the JDK's own threads allow no other loader. The call must still go on.
                Log.warn("An async call resumes without its caller's class loader", refused);
            }
        }
    }

    private void resume(Pending<T> call) {
        call.listeners().report(this);
        Rejection rejection = rejection();
        Loan lender = lender();
        if (result.isDone()) {
            // The caller left just now, perhaps while the listeners ran.
            returnUnusedPermit();
        } else if (lender != null) {
            long timeLeft = timeoutAfter(calls.gate.timer().nanoTime() - timedSince);
            calls.borrow(options().withMaxWaitNanos(timeLeft), lender, scope, call.call(), result);
        } else if (rejection == null) {
            call.call().admitted(new GatePermit(calls.holders, this, holding), result);
        } else {
            call.call().rejected(rejection, result);
        }
    }
}
