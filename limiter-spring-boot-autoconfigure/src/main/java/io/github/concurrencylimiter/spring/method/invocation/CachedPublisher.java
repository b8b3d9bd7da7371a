package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.Limiter.Task;
import io.github.concurrencylimiter.spring.method.invocation.CachedMethod.Wait;
import io.github.concurrencylimiter.spring.method.propagation.Caller;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * The result of a {@link CachedMethod} that is reactive. It asks the cache anew for each subscription. Left to itself, the
 * cache would go on with one invocation again and again, and each time skip the advice that had already run, which is the
 * limit.
 *
 * <p>The cache subscribes by itself to a stream, and to a load that callers share. So the real subscriber's context, and
 * its leaving, reach the limit only through here.
 */
final class CachedPublisher {

    record Subscriber(ContextView context, Wait waiting) {}

    /** By their copies of the invocation, which all share one set of attributes. */
    private final Map<MethodInvocation, Subscriber> subscribers = new ConcurrentHashMap<>();

    private final CachedMethod method;
    private final ReactiveType type;

    CachedPublisher(CachedMethod method, ReactiveType type) {
        this.method = method;
        this.type = type;
    }

    /** Null unless there is a cache between the subscriber and the limit. */
    static @Nullable Subscriber subscriberOf(MethodInvocation invocation) {
        return CachedMethod.around(invocation) instanceof CachedPublisher cached
                ? cached.subscribers.get(invocation)
                : null;
    }

    @SuppressWarnings("NullAway") // It does not read the task's nullable type argument.
    Object resultOf(ProxyMethodInvocation invocation) {
        Publisher<Object> publisher = subscriber -> {
            Caller caller = new Caller(method.propagation().get());
            Flux.deferContextual(context -> askTheCache(invocation.invocableClone(), context))
                    .onErrorResume(failure -> caller.resume(() -> publish(() -> method.answer(invocation, failure))))
                    .subscribe(subscriber);
            caller.returned();
        };
        return type.fromPublisher(type.isMultiValue() ? publisher : Mono.fromDirect(publisher));
    }

    @SuppressWarnings("NullAway") // As above.
    private Flux<Object> askTheCache(MethodInvocation copy, ContextView context) {
        Wait wait = new Wait();
        subscribers.put(copy, new Subscriber(context, wait));
        return publish(() -> ExposeInvocationInterceptor.INSTANCE.invoke(copy))
                .doOnCancel(() -> method.giveUp(wait))
                .doFinally(signal -> subscribers.remove(copy));
    }

    private Flux<Object> publish(Task<@Nullable Object, Throwable> result) {
        try {
            return Flux.from(type.toPublisher(result.call()));
        } catch (Throwable failure) {
            return Flux.error(failure);
        }
    }
}
