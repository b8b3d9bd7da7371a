package io.github.concurrencylimiter.internal.call;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The future of a call that may wait. Completing it frees the call's place first, so that a callback which tries again
 * finds that place free.
 */
final class WithdrawingFuture<T extends @Nullable Object> extends CompletableFuture<T> {

    private volatile Runnable withdraw;

    /** The action must be safe to repeat. */
    @SuppressWarnings("FutureReturnValueIgnored") // The action reports to nobody.
    WithdrawingFuture(Runnable withdraw) {
        this.withdraw = withdraw;
        // completeAsync and the obtrude methods go round the overrides.
        handle((value, failure) -> {
            this.withdraw.run();
            return true;
        });
    }

    /** The call has left one wait, and begins another. */
    void withdrawBy(Runnable next) {
        withdraw = next;
        if (isDone()) {
            next.run();
        }
    }

    @Override
    public boolean complete(T value) {
        withdraw.run();
        return super.complete(value);
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        Objects.requireNonNull(failure, "failure");
        withdraw.run();
        return super.completeExceptionally(failure);
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        withdraw.run();
        return super.cancel(mayInterruptIfRunning);
    }
}
