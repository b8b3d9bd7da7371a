package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Limiter.Task;
import io.github.concurrencylimiter.Rejection;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * A method that waits, runs and falls back on the calling thread.
 *
 * @param awaitsFuture for an {@code @Async} method, whose thread Spring would keep until the returned future is done
 */
record BlockingMethod(Limit limit, boolean awaitsFuture) implements LimitedCall {

    /** Carries a rejection out of the limiter, to where the fallback may throw checked exceptions. */
    private record Rejected(Rejection rejection) {}

    @Override
    @SuppressWarnings("NullAway") // It does not read the task's nullable type argument.
    public @Nullable Object invoke(Limiter limiter, MethodInvocation invocation) throws Throwable {
        Task<@Nullable Object, Throwable> task = () -> proceed(invocation);
        Object result = limiter.call(task, Rejected::new);
        return result instanceof Rejected rejected ? limit.reject(invocation, rejected.rejection()) : result;
    }

    @Override
    public Object fail(RuntimeException failure) {
        throw failure;
    }

    private @Nullable Object proceed(MethodInvocation invocation) throws Throwable {
        Object result = limit.proceed(invocation);
        if (awaitsFuture && result instanceof Future<?> future) {
            try {
                future.get();
            } catch (ExecutionException failure) {
                throw failure.getCause() == null ? failure : failure.getCause();
            }
        }
        return result;
    }
}
