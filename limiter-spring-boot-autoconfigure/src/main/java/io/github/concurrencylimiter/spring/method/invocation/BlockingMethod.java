package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Limiter.Task;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.diagnostics.OptionalClass;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** A method that waits, runs and falls back on the calling thread. */
record BlockingMethod(Limit limit, Ending ending) implements LimitedCall {

    private static final boolean HAS_REACTOR = OptionalClass.REACTOR.isPresent(BlockingMethod.class.getClassLoader());

    /** When the method's work is over. */
    enum Ending {
        ON_RETURN,
        /** For an {@code @Async} method, whose thread Spring would keep until the returned future is done. */
        AFTER_AWAITING,
        /** For a method that is declared to return {@code Object} or {@code Future}: only its result can tell. */
        AS_THE_RESULT_SHOWS
    }

    /** Carries a rejection out of the limiter, to where the fallback may throw checked exceptions. */
    private record Rejected(Rejection rejection) {}

    @Override
    @SuppressWarnings("NullAway") // It does not read the task's nullable type argument.
    public @Nullable Object invoke(Limiter limiter, MethodInvocation invocation) throws Throwable {
        // The usual case spares three frames, of the few that the JIT compiler will inline.
        Task<@Nullable Object, Throwable> task = ending == Ending.ON_RETURN && limit.webResults() == null
                ? invocation::proceed
                : () -> finish(limit.proceed(invocation), limiter, invocation);
        Object result = limiter.call(task, Rejected::new);
        return result instanceof Rejected rejected ? limit.reject(invocation, rejected.rejection()) : result;
    }

    @Override
    public Object fail(RuntimeException failure) {
        throw failure;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It goes to the caller.
    private @Nullable Object finish(@Nullable Object result, Limiter limiter, MethodInvocation invocation)
            throws Throwable {
        if (ending == Ending.ON_RETURN) {
            return result;
        }
        if (result instanceof Future<?> future) {
            return ending == Ending.AFTER_AWAITING
                    ? await(future)
                    : UnfinishedFutures.hold(
                            future, limiter, invocation.getMethod().getReturnType());
        }
        return HAS_REACTOR ? UndeclaredPublishers.limit(result, limit, limiter, invocation) : result;
    }

    private static Future<?> await(Future<?> future) throws Throwable {
        try {
            future.get();
            return future;
        } catch (ExecutionException failure) {
            throw failure.getCause() == null ? failure : failure.getCause();
        }
    }
}
