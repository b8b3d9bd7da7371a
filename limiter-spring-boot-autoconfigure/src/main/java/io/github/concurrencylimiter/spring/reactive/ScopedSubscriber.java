package io.github.concurrencylimiter.spring.reactive;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallScope;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** Keeps the thread that subscribes to some work in a scope, except while it passes on one of the work's signals. */
@SuppressWarnings("try") // An entry is only there to be closed.
final class ScopedSubscriber<T> implements CoreSubscriber<T> {

    private final CoreSubscriber<? super T> subscriber;
    private final CallScope scope;
    private final Thread subscribing = Thread.currentThread();

    /** Null while that thread is outside the scope. No other thread uses it. */
    private CallScope.@Nullable Entry entry;

    /** No other thread uses this either. */
    private boolean hasSubscribed;

    private ScopedSubscriber(CoreSubscriber<? super T> subscriber, CallScope scope) {
        this.subscriber = subscriber;
        this.scope = scope;
    }

    static <T> Publisher<T> around(Publisher<T> work, CallScope scope) {
        return subscriber -> {
            ScopedSubscriber<T> scoped = new ScopedSubscriber<>(Operators.toCoreSubscriber(subscriber), scope);
            scoped.entry = scope.enter();
            try {
                work.subscribe(scoped);
            } finally {
                scoped.leave();
                scoped.hasSubscribed = true;
            }
        };
    }

    @Override
    public Context currentContext() {
        return subscriber.currentContext();
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        subscriber.onSubscribe(subscription);
    }

    @Override
    public void onNext(T value) {
        // To enter again would replace a context that the work has set for itself.
        boolean comesBack = isInside() && CallContext.current().equals(scope.context());
        try (CallScope.Entry outside = passOn()) {
            subscriber.onNext(value);
        }
        if (comesBack) {
            entry = scope.enter();
        }
    }

    @Override
    public void onError(Throwable failure) {
        try (CallScope.Entry outside = passOn()) {
            subscriber.onError(failure);
        }
    }

    @Override
    public void onComplete() {
        try (CallScope.Entry outside = passOn()) {
            subscriber.onComplete();
        }
    }

    /** Leaves the scope, and hides another caller's context, in which a source that callers share may signal. */
    private CallScope.@Nullable Entry passOn() {
        if (subscribing == Thread.currentThread() && !hasSubscribed) {
            leave();
            return null;
        }
        CallContext here = CallContext.current();
        return here.equals(CallContext.empty()) || here.equals(scope.context())
                ? null
                : CallScope.empty().enter();
    }

    private boolean isInside() {
        return subscribing == Thread.currentThread() && entry != null;
    }

    private void leave() {
        if (subscribing == Thread.currentThread() && entry != null) {
            entry.close();
            entry = null;
        }
    }
}
