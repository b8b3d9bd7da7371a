package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.method.invocation.CachedMethod.Wait;
import io.github.concurrencylimiter.spring.method.propagation.Caller;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;

/** A method that returns a {@link CompletionStage}. Every failure goes into the result. */
record FutureMethod(Limit limit, TaskDecorator propagation) implements LimitedCall {

    @Override
    public CompletableFuture<?> invoke(Limiter limiter, MethodInvocation invocation) {
        Caller caller;
        try {
            caller = new Caller(propagation);
        } catch (RuntimeException failure) {
            return fail(failure);
        }
        CompletableFuture<?> result = limiter.callAsync(
                () -> resume(caller, invocation, null), rejection -> resume(caller, invocation, rejection));
        caller.returned();
        if (CachedMethod.around(invocation) instanceof Wait wait) {
            wait.whenGivenUp(() -> result.cancel(false));
        }
        return result;
    }

    @Override
    public CompletableFuture<?> fail(RuntimeException failure) {
        return CompletableFuture.failedFuture(failure);
    }

    /** The limiter has given this thread the call's context, which what the caller had must not replace. */
    private CompletionStage<?> resume(Caller caller, MethodInvocation invocation, @Nullable Rejection rejection) {
        CallContext context = CallContext.current();
        return caller.resume(() -> context.call(() -> start(invocation, rejection)));
    }

    private CompletionStage<?> start(MethodInvocation invocation, @Nullable Rejection rejection) {
        if (CachedMethod.around(invocation) instanceof Wait wait && !wait.tryStart()) {
            return CompletableFuture.failedFuture(new CancellationException());
        }
        try {
            return (CompletionStage<?>) limit.requireAsyncResult(limit.proceedOrReject(invocation, rejection));
        } catch (Throwable failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }
}
