package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.Limiter;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** How the calls of one method wait, hold their permit and fail, which depends on what the method returns. */
public interface LimitedCall {

    Limit limit();

    /** Makes the call through this view of the method's limiter. */
    @Nullable
    Object invoke(Limiter limiter, MethodInvocation invocation) throws Throwable;

    /** Ends a call that never got as far as the limiter: throws, or gives a result that has failed. */
    Object fail(RuntimeException failure);
}
