package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.method.fallback.Fallback;
import io.github.concurrencylimiter.spring.method.propagation.Caller;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.task.TaskDecorator;

/**
 * Stands outside the cache of a method whose limit is inside it. A rejection crosses the cache as an exception and meets
 * its fallback here, so the fallback's value is never cached. The caller's future is one that the cache derived from the
 * limiter's, so its cancellation has to be passed inward from here.
 *
 * @param reactive null unless advice sees the method's result as a reactive type
 * @param sharesLoads whether the cache lets other callers wait for one caller's call, which must then outlive its caller
 */
record CachedMethod(
        Limit limit, @Nullable ReactiveType reactive, BooleanSupplier sharesLoads, Supplier<TaskDecorator> propagation)
        implements MethodInterceptor {

    private static final String AROUND = CachedMethod.class.getName();

    /** The mark on a rejection that still has to meet the fallback of the method that its message names. */
    @SuppressWarnings("serial")
    private static final class Unanswered extends RuntimeException {
        Unanswered(String where) {
            super(where, null, false, false);
        }
    }

    /** A call's wait for its permit. The first of two events decides: its caller leaves, or it starts. */
    static final class Wait {
        private final CompletableFuture<Boolean> givenUp = new CompletableFuture<>();

        @SuppressWarnings("FutureReturnValueIgnored") // The caller has left, so there is nobody to tell.
        void whenGivenUp(Runnable leaveTheQueue) {
            givenUp.thenAccept(left -> {
                if (left) {
                    leaveTheQueue.run();
                }
            });
        }

        /** False if the caller has left. A call that has started goes on, and fills the cache. */
        boolean tryStart() {
            givenUp.complete(false);
            return !givenUp.join();
        }
    }

    /** A {@link Wait} or a {@link CachedPublisher}, or null if this advice did not see the call. */
    static @Nullable Object around(MethodInvocation invocation) {
        return ((ProxyMethodInvocation) invocation).getUserAttribute(AROUND);
    }

    static CallRejectedException toCrossTheCache(Rejection rejection, String where) {
        CallRejectedException rejected = new CallRejectedException(rejection);
        rejected.addSuppressed(new Unanswered(where));
        return rejected;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        ProxyMethodInvocation call = (ProxyMethodInvocation) invocation;
        if (reactive != null) {
            CachedPublisher publisher = new CachedPublisher(this, reactive);
            call.setUserAttribute(AROUND, publisher);
            return publisher.resultOf(call);
        }
        Wait wait = new Wait();
        call.setUserAttribute(AROUND, wait);
        Object result;
        try {
            result = invocation.proceed();
        } catch (RuntimeException failure) {
            return answer(invocation, failure);
        }
        boolean isAsync =
                CompletionStage.class.isAssignableFrom(invocation.getMethod().getReturnType());
        if (!isAsync || !(result instanceof CompletionStage<?> stage)) {
            return result;
        }
        CompletionStage<?> callers = limit.fallback() == null ? stage : answering(stage, invocation);
        callers.whenComplete((value, failure) -> giveUp(wait));
        return callers;
    }

    void giveUp(Wait wait) {
        if (!sharesLoads.getAsBoolean()) {
            wait.givenUp.complete(true);
        }
    }

    @SuppressWarnings("unchecked") // A fallback returns what its method does.
    private <T> CompletionStage<T> answering(CompletionStage<T> stage, MethodInvocation invocation) {
        Caller caller = new Caller(propagation.get());
        CallContext context = CallContext.current();
        CompletionStage<T> answered = stage.exceptionallyCompose(failure -> caller.resume(() -> {
            try {
                return (CompletionStage<T>) context.call(() -> limit.requireAsyncResult(answer(invocation, failure)));
            } catch (Throwable unanswered) {
                return CompletableFuture.failedFuture(unanswered);
            }
        }));
        caller.returned();
        return answered;
    }

    /** What the fallback gives if the failure is this call's rejection. Any other failure is thrown. */
    @Nullable
    Object answer(MethodInvocation invocation, Throwable failure) throws Throwable {
        Fallback fallback = limit.fallback();
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (fallback != null
                && cause instanceof CallRejectedException rejected
                && Stream.of(rejected.getSuppressed())
                        .anyMatch(mark ->
                                mark instanceof Unanswered && limit.where().equals(mark.getMessage()))) {
            return fallback.invoke(invocation, rejected.rejection());
        }
        throw failure;
    }
}
