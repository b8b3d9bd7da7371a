package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.reactive.ReactivePermit;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Limits a {@link Mono} or {@link Flux} from a method that is declared to return {@code Object}, for each subscription. */
final class UndeclaredPublishers {

    private UndeclaredPublishers() {}

    /** What to return in place of the result. */
    static @Nullable Object limit(@Nullable Object result, Limit limit, Limiter limiter, MethodInvocation invocation) {
        if (result instanceof Mono<?> mono) {
            return limited(mono, limit, limiter, invocation).singleOrEmpty();
        }
        return result instanceof Flux<?> flux ? limited(flux, limit, limiter, invocation) : result;
    }

    private static Flux<?> limited(Publisher<?> work, Limit limit, Limiter limiter, MethodInvocation invocation) {
        return Flux.deferContextual(subscriber -> {
            ReactivePermit permit = new ReactivePermit(limiter, subscriber);
            return permit.aroundMany(Runnable::run, () -> {
                try {
                    Rejection rejection = limit.rejectionIn(permit.refusal());
                    Object answer = rejection == null ? work : limit.reject(invocation, rejection);
                    return Flux.from(answer instanceof Publisher<?> publisher ? publisher : Mono.justOrEmpty(answer))
                            .doOnEach(signal -> permit.setServed(!signal.isOnError()));
                } catch (Throwable failure) {
                    return Flux.error(failure);
                }
            });
        });
    }
}
