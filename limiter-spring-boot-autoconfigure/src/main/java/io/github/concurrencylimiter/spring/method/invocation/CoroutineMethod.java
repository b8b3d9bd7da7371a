package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.method.coroutine.CoroutineWatch;
import io.github.concurrencylimiter.spring.method.coroutine.ScopeElement;
import io.github.concurrencylimiter.spring.method.propagation.Caller;
import io.github.concurrencylimiter.spring.reactive.ReactivePermit;
import io.github.concurrencylimiter.spring.reactive.ReactorScopes;
import java.util.concurrent.CancellationException;
import kotlinx.coroutines.Job;
import org.aopalliance.intercept.MethodInvocation;
import org.springframework.core.task.TaskDecorator;
import reactor.core.publisher.Mono;

/**
 * A function that suspends and gives one value, or returns a {@code Deferred}. Spring shows it to advice as a {@link
 * Mono}. Cancelling that only asks the coroutine to stop, so the permit is kept until the coroutine has ended.
 */
record CoroutineMethod(Limit limit, ReactiveType type, TaskDecorator propagation) implements LimitedCall {

    @Override
    public Object invoke(Limiter limiter, MethodInvocation invocation) {
        return type.fromPublisher(
                Mono.deferContextual(subscriber -> holding(new ReactivePermit(limiter, subscriber), invocation)));
    }

    @Override
    public Object fail(RuntimeException failure) {
        return type.fromPublisher(Mono.error(failure));
    }

    private Mono<?> holding(ReactivePermit permit, MethodInvocation invocation) {
        return Mono.using(
                () -> new CoroutineWatch(permit::release),
                watch -> permit.decided(new Caller(propagation))
                        .then(watch.whileStarting(Mono.defer(
                                () -> ReactorScopes.one(permit.scope(), () -> start(permit, invocation, watch)))))
                        .doOnSuccess(value -> permit.setServed(true))
                        .doOnTerminate(permit::release),
                CoroutineWatch::leave);
    }

    private Mono<?> start(ReactivePermit permit, MethodInvocation invocation, CoroutineWatch watch) {
        try {
            Rejection rejection = limit.rejectionIn(permit.refusal());
            if (type.suspends()) {
                MethodInvocation watched = ScopeElement.addTo(invocation, watch.plus(ScopeElement.INSTANCE));
                return Mono.from(type.toPublisher(limit.proceedOrReject(watched, rejection)));
            }
            Job deferred = (Job) limit.requireAsyncResult(limit.proceedOrReject(invocation, rejection));
            watch.add(deferred);
            return Mono.from(type.toPublisher(deferred)).doOnCancel(() -> deferred.cancel(new CancellationException()));
        } catch (Throwable failure) {
            return Mono.error(failure);
        }
    }
}
