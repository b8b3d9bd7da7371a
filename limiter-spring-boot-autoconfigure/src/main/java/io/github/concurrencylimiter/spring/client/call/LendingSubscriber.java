package io.github.concurrencylimiter.spring.client.call;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallScope;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * Passes on a response's signals inside the calls that its request was made in. A request that follows it in a chain
 * starts on the connection's thread, and could otherwise not borrow from a blocking method that waits for the chain.
 *
 * <p>A cached response also sets off the chains of other callers. So the call context stays behind, and nothing is lent to a
 * chain that has its permits in Reactor's context.
 */
record LendingSubscriber<T>(CoreSubscriber<? super T> subscriber, CallScope scope) implements CoreSubscriber<T> {

    static <T> Function<Publisher<T>, Publisher<T>> lending(CallScope scope) {
        return Operators.<T, T>lift(
                (source, subscriber) -> subscriber.currentContext().hasKey(CallScope.class)
                        ? subscriber
                        : new LendingSubscriber<>(subscriber, scope))::apply;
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
        inside(() -> subscriber.onNext(value));
    }

    @Override
    public void onError(Throwable failure) {
        inside(() -> subscriber.onError(failure));
    }

    @Override
    public void onComplete() {
        inside(subscriber::onComplete);
    }

    @SuppressWarnings("try") // The entry is only there to be closed.
    private void inside(Runnable signal) {
        try (CallScope.Entry entry = scope.with(CallContext.current()).enter()) {
            signal.run();
        }
    }
}
