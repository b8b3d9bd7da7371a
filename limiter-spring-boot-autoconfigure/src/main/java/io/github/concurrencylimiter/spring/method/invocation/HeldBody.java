package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.spring.reactive.ReactivePermit;
import io.github.concurrencylimiter.spring.reactive.ReactorScopes;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.aopalliance.intercept.MethodInterceptor;
import org.reactivestreams.Publisher;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.SingletonTargetSource;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.web.reactive.function.server.EntityResponse;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A reactive body that keeps the permit of the method which made it.
 *
 * <p>Its first subscriber and a timer race for the permit, and the winner gives it back. The timer is for a body that is
 * never written, as after a 304, of which nothing tells us. Any other subscriber needs a permit of its own.
 */
final class HeldBody {

    private static final Duration KEPT_FOR_FIRST_SUBSCRIBER = Duration.ofSeconds(1);

    private final ConcurrencyLimiter limiter;
    private final CallScope scope;
    private final CallScope.Entry retained;
    private final AtomicBoolean claimed = new AtomicBoolean();
    private final Disposable timer;

    private HeldBody(ConcurrencyLimiter limiter, CallScope scope) {
        this.limiter = limiter;
        this.scope = scope;
        this.retained = scope.retain(limiter);
        this.timer = Mono.delay(KEPT_FOR_FIRST_SUBSCRIBER)
                .onErrorComplete()
                .doOnTerminate(this::giveUp)
                .subscribe();
    }

    /** Applies the function to the value of a {@code Mono}, or to anything else itself. */
    static Object mapValue(Object result, UnaryOperator<Object> function) {
        return result instanceof Mono<?> mono ? mono.map(function) : function.apply(result);
    }

    /** The body of an entity, in its own reactive type. */
    static Object of(Object body, ReactiveAdapter adapter, ConcurrencyLimiter limiter, CallScope scope) {
        Flux<?> held = new HeldBody(limiter, scope).around(adapter.toPublisher(body));
        return adapter.fromPublisher(adapter.isMultiValue() ? held : held.singleOrEmpty());
    }

    /** A {@code ServerResponse}. It takes a proxy, as its methods differ between versions of Spring. */
    static Object inResponse(Object response, ConcurrencyLimiter limiter, CallScope scope) {
        if (!(response instanceof EntityResponse<?> withBody)
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(null, withBody.entity()) == null) {
            return response;
        }
        HeldBody held = new HeldBody(limiter, scope);
        ProxyFactory proxy = new ProxyFactory(EntityResponse.class, new SingletonTargetSource(response));
        proxy.addAdvice((MethodInterceptor) call -> call.getMethod().getName().equals("writeTo")
                ? held.around((Mono<?>) Objects.requireNonNull(call.proceed())).then()
                : call.proceed());
        return proxy.getProxy(EntityResponse.class.getClassLoader());
    }

    private void giveUp() {
        if (claimed.compareAndSet(false, true)) {
            retained.close();
        }
    }

    private <T> Flux<T> around(Publisher<T> body) {
        return Flux.deferContextual(subscriber -> {
            if (claimed.compareAndSet(false, true)) {
                timer.dispose();
                return Flux.using(
                        () -> retained,
                        kept -> ReactorScopes.many(scope, () -> Flux.from(body)),
                        CallScope.Entry::close);
            }
            ReactivePermit permit = new ReactivePermit(
                    limiter, subscriber, ReactorScopes.of(subscriber).with(scope.context()));
            return permit.aroundMany(Runnable::run, () -> {
                Throwable refusal = permit.refusal();
                return refusal == null
                        ? Flux.from(body).doOnEach(signal -> permit.setServed(!signal.isOnError()))
                        : Flux.error(refusal);
            });
        });
    }
}
