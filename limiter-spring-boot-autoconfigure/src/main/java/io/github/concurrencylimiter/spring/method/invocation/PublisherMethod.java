package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.spring.method.coroutine.ScopeElement;
import io.github.concurrencylimiter.spring.method.propagation.Caller;
import io.github.concurrencylimiter.spring.reactive.ReactivePermit;
import org.aopalliance.intercept.MethodInvocation;
import org.reactivestreams.Publisher;
import org.springframework.core.task.TaskDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A method that returns a reactive type, or suspends and returns a stream. Each subscription takes a permit of its own. */
record PublisherMethod(Limit limit, ReactiveType type, TaskDecorator propagation) implements LimitedCall {

    @Override
    public Object invoke(Limiter limiter, MethodInvocation invocation) {
        return type.fromPublisher(
                type.isMultiValue()
                        ? Flux.deferContextual(subscriber -> many(new ReactivePermit(limiter, subscriber), invocation))
                        : Mono.deferContextual(subscriber -> one(new ReactivePermit(limiter, subscriber), invocation)));
    }

    @Override
    public Object fail(RuntimeException failure) {
        return type.fromPublisher(Mono.error(failure));
    }

    /** A subscriber that leaves after a value, as {@code next()} does, was served. */
    private Flux<?> many(ReactivePermit permit, MethodInvocation invocation) {
        return permit.aroundMany(
                new Caller(propagation),
                () -> Flux.from(start(permit, invocation)).doOnEach(signal -> permit.setServed(!signal.isOnError())));
    }

    private Mono<?> one(ReactivePermit permit, MethodInvocation invocation) {
        return permit.aroundOne(
                new Caller(propagation),
                () -> Mono.from(start(permit, invocation)).doOnSuccess(value -> permit.setServed(true)));
    }

    private Publisher<?> start(ReactivePermit permit, MethodInvocation invocation) {
        try {
            MethodInvocation call = type.suspends() ? ScopeElement.addTo(invocation) : invocation;
            Object result = limit.proceedOrReject(call, limit.rejectionIn(permit.refusal()));
            return type.toPublisher(type.suspends() ? result : limit.requireAsyncResult(result));
        } catch (Throwable failure) {
            return Mono.error(failure);
        }
    }
}
