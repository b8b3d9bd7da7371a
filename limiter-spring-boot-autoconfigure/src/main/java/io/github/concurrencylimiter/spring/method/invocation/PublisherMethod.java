package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.spring.method.coroutine.ScopeElement;
import io.github.concurrencylimiter.spring.method.invocation.CachedPublisher.Subscriber;
import io.github.concurrencylimiter.spring.method.propagation.Caller;
import io.github.concurrencylimiter.spring.reactive.ReactivePermit;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.task.TaskDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** A method that returns a reactive type, or suspends and returns a stream. Each subscription takes a permit of its own. */
record PublisherMethod(Limit limit, ReactiveType type, TaskDecorator propagation) implements LimitedCall {

    @Override
    public Object invoke(Limiter limiter, MethodInvocation invocation) {
        Subscriber cached = CachedPublisher.subscriberOf(invocation);
        return type.fromPublisher(
                type.isMultiValue()
                        ? Flux.deferContextual(subscriber -> many(ask(limiter, subscriber, cached), invocation, cached))
                        : Mono.deferContextual(
                                subscriber -> one(ask(limiter, subscriber, cached), invocation, cached)));
    }

    private static ReactivePermit ask(Limiter limiter, ContextView subscriber, @Nullable Subscriber cached) {
        if (cached == null) {
            return new ReactivePermit(limiter, subscriber);
        }
        ReactivePermit permit = new ReactivePermit(limiter, cached.context());
        cached.waiting().whenGivenUp(permit::release);
        return permit;
    }

    @Override
    public Object fail(RuntimeException failure) {
        return type.fromPublisher(Mono.error(failure));
    }

    /** A subscriber that leaves after a value, as {@code next()} does, was served. */
    private Flux<?> many(ReactivePermit permit, MethodInvocation invocation, @Nullable Subscriber cached) {
        return permit.aroundMany(
                new Caller(propagation),
                () -> Flux.from(start(permit, invocation, cached))
                        .doOnEach(signal -> permit.setServed(!signal.isOnError())));
    }

    private Mono<?> one(ReactivePermit permit, MethodInvocation invocation, @Nullable Subscriber cached) {
        return permit.aroundOne(
                new Caller(propagation),
                () -> Mono.from(start(permit, invocation, cached)).doOnSuccess(value -> permit.setServed(true)));
    }

    private Publisher<?> start(ReactivePermit permit, MethodInvocation invocation, @Nullable Subscriber cached) {
        if (cached != null && !cached.waiting().tryStart()) {
            // The permit is released already. An empty result would be cached.
            return Mono.never();
        }
        try {
            MethodInvocation call = type.suspends() ? ScopeElement.addTo(invocation) : invocation;
            Object result = limit.proceedOrReject(call, limit.rejectionIn(permit.refusal()));
            return type.toPublisher(type.suspends() ? result : limit.requireAsyncResult(result));
        } catch (Throwable failure) {
            return Mono.error(failure);
        }
    }
}
