package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import io.github.concurrencylimiter.spring.method.fallback.Fallback;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/**
 * A {@link Declaration} with its names resolved.
 *
 * @param perMethod whether the method is its calls' key, so that a full share is no caller's fault
 */
public record Limit(
        String where,
        ConcurrencyLimiter limiter,
        @Nullable Fallback fallback,
        @Nullable WebResults webResults,
        boolean perMethod) {

    /** Calls the method, inside its admitted call. */
    @Nullable
    Object proceed(MethodInvocation invocation) throws Throwable {
        return held(invocation.proceed());
    }

    private @Nullable Object held(@Nullable Object result) {
        return webResults == null ? result : webResults.hold(result);
    }

    /** What the fallback returns or throws. */
    @Nullable
    Object reject(MethodInvocation invocation, Rejection rejection) throws Throwable {
        if (fallback == null) {
            CallRejectedException rejected = new CallRejectedException(rejection);
            throw perMethod ? rejected.excuseCaller() : rejected;
        }
        if (CachedMethod.around(invocation) != null) {
            throw CachedMethod.toCrossTheCache(rejection, where);
        }
        return fallback.invoke(invocation, rejection);
    }

    /** Goes on with an async call. */
    @Nullable
    Object proceedOrReject(MethodInvocation invocation, @Nullable Rejection rejection) throws Throwable {
        return rejection == null ? held(proceedAgain(invocation)) : reject(invocation, rejection);
    }

    /**
     * Proceeds on any thread and any number of times. An invocation remembers how far it has got, hence the copy, and
     * AspectJ advice looks for it in a thread-local.
     */
    static @Nullable Object proceedAgain(MethodInvocation invocation) throws Throwable {
        return ExposeInvocationInterceptor.INSTANCE.invoke(((ProxyMethodInvocation) invocation).invocableClone());
    }

    /**
     * The rejection behind a failure to acquire, or null if there was no failure. Any other failure is thrown: the
     * executor on which a waiter resumes may be a limited one, and reject too.
     */
    @Nullable
    Rejection rejectionIn(@Nullable Throwable refusal) throws Throwable {
        if (refusal == null) {
            return null;
        }
        if (refusal instanceof CallRejectedException rejected
                && rejected.rejection().limiterName().equals(limiter.name())) {
            return rejected.rejection();
        }
        throw refusal;
    }

    Object requireAsyncResult(@Nullable Object result) {
        if (result == null) {
            throw new NullPointerException(where + (fallback == null ? "" : " or its fallback") + " returned null");
        }
        return result;
    }
}
