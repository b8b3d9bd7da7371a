package io.github.concurrencylimiter.internal.call;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What an async call does once it is decided. Neither method throws: every end goes into the result. */
interface AsyncCall<T extends @Nullable Object> {

    void admitted(CallPermit permit, CompletableFuture<T> result);

    default void rejected(Rejection rejection, CompletableFuture<T> result) {
        result.completeExceptionally(new CallRejectedException(rejection));
    }

    /** Hands the permit to the caller, or back if the caller has gone. */
    AsyncCall<Permit> ACQUIRE = (permit, result) -> {
        if (!result.complete(permit)) {
            permit.closeAsFailed();
        }
    };

    /** Holds the permit until the task's stage completes. The task and the fallback start in the caller's scope. */
    record OfTask<T extends @Nullable Object>(
            Scope scope,
            Supplier<? extends CompletionStage<? extends T>> task,
            Function<? super Rejection, ? extends CompletionStage<? extends T>> fallback)
            implements AsyncCall<T> {

        @Override
        public void admitted(CallPermit permit, CompletableFuture<T> result) {
            relay(task, permit, result);
        }

        @Override
        public void rejected(Rejection rejection, CompletableFuture<T> result) {
            relay(() -> fallback.apply(rejection), null, result);
        }

        @SuppressWarnings("try") // The entry is only there to be closed.
        private void relay(
                Supplier<? extends CompletionStage<? extends T>> work,
                @Nullable Permit permit,
                CompletableFuture<T> result) {
            try {
                CompletionStage<? extends T> stage;
                try (CallScope.Entry entry = (permit == null ? scope : scope.inside(permit)).enter()) {
                    stage = work.get();
                }
                Objects.requireNonNull(stage, "The task or fallback of callAsync returned null, not a stage")
                        .handle((value, failure) -> end(permit, result, value, failure));
            } catch (Throwable failure) {
                fail(permit, result, failure);
            }
        }

        /** A stage that callers share may be completed in the context of one, which the others must not inherit. */
        @SuppressWarnings({"try", "ReferenceEquality"}) // A tenant's equals may throw, and the call must end.
        private boolean end(
                @Nullable Permit permit, CompletableFuture<T> result, T value, @Nullable Throwable failure) {
            CallContext here = CallContext.current();
            try (CallScope.Entry entry =
                    here == scope.context() || here == CallContext.empty() ? null : Scope.EMPTY.enter()) {
                if (failure != null) {
                    return fail(permit, result, failure);
                }
                if (permit != null) {
                    permit.close();
                }
                return result.complete(value);
            }
        }

        private static boolean fail(@Nullable Permit permit, CompletableFuture<?> result, Throwable failure) {
            if (permit != null) {
                permit.closeAsFailed();
            }
            return result.completeExceptionally(failure);
        }
    }
}
