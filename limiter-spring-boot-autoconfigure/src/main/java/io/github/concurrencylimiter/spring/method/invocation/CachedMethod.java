package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Limiter.Task;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.method.fallback.Fallback;
import io.github.concurrencylimiter.spring.method.propagation.Caller;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.task.TaskDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Stands outside the cache of a method whose limit is inside it. A rejection crosses the cache as an exception and meets
 * its fallback here, so the fallback's value is never cached.
 *
 * @param reactive null unless advice sees the method's result as a reactive type
 */
record CachedMethod(Limit limit, @Nullable ReactiveType reactive, Supplier<TaskDecorator> propagation)
        implements MethodInterceptor {

    private static final String AROUND = CachedMethod.class.getName();

    /** The mark on a rejection that still has to meet the fallback of the method that its message names. */
    @SuppressWarnings("serial")
    private static final class Unanswered extends RuntimeException {
        Unanswered(String where) {
            super(where, null, false, false);
        }
    }

    static boolean isAround(MethodInvocation invocation) {
        return ((ProxyMethodInvocation) invocation).getUserAttribute(AROUND) != null;
    }

    static CallRejectedException toCrossTheCache(Rejection rejection, String where) {
        CallRejectedException rejected = new CallRejectedException(rejection);
        rejected.addSuppressed(new Unanswered(where));
        return rejected;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        ((ProxyMethodInvocation) invocation).setUserAttribute(AROUND, this);
        if (reactive != null) {
            return new EachSubscription(this, reactive, invocation).result();
        }
        Object result;
        try {
            result = invocation.proceed();
        } catch (RuntimeException failure) {
            return answer(invocation, failure);
        }
        boolean mayBeRejectedLater = limit.fallback() != null
                && CompletionStage.class.isAssignableFrom(invocation.getMethod().getReturnType());
        return mayBeRejectedLater && result instanceof CompletionStage<?> stage ? answering(stage, invocation) : result;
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
    private @Nullable Object answer(MethodInvocation invocation, Throwable failure) throws Throwable {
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

    /**
     * Asks the cache anew for each subscription. Left to itself, the cache would go on with one invocation again and again,
     * and each time skip the advice that had already run, which is the limit.
     */
    private record EachSubscription(CachedMethod method, ReactiveType type, MethodInvocation invocation) {

        @SuppressWarnings("NullAway") // It does not read the task's nullable type argument.
        Object result() {
            Publisher<Object> publisher = subscriber -> {
                Caller caller = new Caller(method.propagation.get());
                publish(() -> Limit.proceedAgain(invocation))
                        .onErrorResume(
                                failure -> caller.resume(() -> publish(() -> method.answer(invocation, failure))))
                        .subscribe(subscriber);
                caller.returned();
            };
            return type.fromPublisher(type.isMultiValue() ? publisher : Mono.fromDirect(publisher));
        }

        private Flux<Object> publish(Task<@Nullable Object, Throwable> result) {
            try {
                return Flux.from(type.toPublisher(result.call()));
            } catch (Throwable failure) {
                return Flux.error(failure);
            }
        }
    }
}
