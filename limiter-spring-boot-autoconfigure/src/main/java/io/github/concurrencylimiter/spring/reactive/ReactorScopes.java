package io.github.concurrencylimiter.spring.reactive;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallScope;
import java.util.function.Supplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * Keeps a {@link CallScope} in Reactor's context. Its {@link CallContext} is there under a key of its own too, which
 * users read and replace.
 */
public final class ReactorScopes {

    private ReactorScopes() {}

    /** What a call inherits as it is subscribed to: from the subscriber, or else from this thread. */
    public static CallScope of(ContextView subscriber) {
        CallScope scope = CallScope.current();
        if (subscriber.hasKey(CallScope.class)) {
            scope = scope.plus(subscriber.get(CallScope.class));
        }
        return subscriber.hasKey(CallContext.class) ? scope.with(subscriber.get(CallContext.class)) : scope;
    }

    /** A subscriber's context, for work that is in this scope. */
    public static Context put(Context context, CallScope scope) {
        return context.put(CallScope.class, scope).put(CallContext.class, scope.context());
    }

    /**
     * Makes the work and subscribes to it in this scope, both on the thread and in Reactor's context. What the subscriber
     * does with a signal is no part of the work.
     */
    public static <T> Mono<T> one(CallScope scope, Supplier<? extends Mono<T>> work) {
        return Mono.fromDirect(ScopedSubscriber.around(Mono.defer(work), scope))
                .contextWrite(context -> put(context, scope));
    }

    /** As {@link #one}, for a stream. */
    public static <T> Flux<T> many(CallScope scope, Supplier<? extends Flux<T>> work) {
        return Flux.from(ScopedSubscriber.around(Flux.defer(work), scope)).contextWrite(context -> put(context, scope));
    }
}
