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
import java.util.function.BooleanSupplier;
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

    /** Whichever comes first decides: the caller's future ends, or the call starts and so goes on to fill the cache. */
    private record Wait(CompletableFuture<Boolean> givenUp) {}

    static boolean isAround(MethodInvocation invocation) {
        return waitOf(invocation) != null;
    }

    /** Cancels the limiter's future if the caller's ends, or has ended, before the call {@link #starts}. */
    static void cancelIfGivenUp(MethodInvocation invocation, CompletableFuture<?> call) {
        Wait wait = waitOf(invocation);
        if (wait != null) {
            var unused = wait.givenUp().thenApply(givenUp -> givenUp && call.cancel(false));
        }
    }

    static void starts(MethodInvocation invocation) {
        Wait wait = waitOf(invocation);
        if (wait != null) {
            wait.givenUp().complete(false);
        }
    }

    private static @Nullable Wait waitOf(MethodInvocation invocation) {
        return (Wait) ((ProxyMethodInvocation) invocation).getUserAttribute(AROUND);
    }

    static CallRejectedException toCrossTheCache(Rejection rejection, String where) {
        CallRejectedException rejected = new CallRejectedException(rejection);
        rejected.addSuppressed(new Unanswered(where));
        return rejected;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Wait wait = new Wait(new CompletableFuture<>());
        ((ProxyMethodInvocation) invocation).setUserAttribute(AROUND, wait);
        if (reactive != null) {
            return new EachSubscription(this, reactive, invocation).result();
        }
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
        if (!sharesLoads.getAsBoolean()) {
            callers.whenComplete((value, failure) -> wait.givenUp().complete(true));
        }
        return callers;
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
