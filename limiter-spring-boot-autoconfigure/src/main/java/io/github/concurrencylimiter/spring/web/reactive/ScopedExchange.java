package io.github.concurrencylimiter.spring.web.reactive;

import io.github.concurrencylimiter.CallScope;
import java.security.Principal;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.codec.multipart.Part;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.MultiValueMap;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import org.springframework.web.server.WebSession;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * Delivers each part of a request inside the request's scope. WebFlux calls a controller as the last of its arguments
 * arrives, and the controller's own code, unlike the publisher that it returns, cannot see Reactor's context.
 */
final class ScopedExchange extends ServerWebExchangeDecorator {

    private final CallScope scope;
    private final ServerHttpRequest request;

    ScopedExchange(ServerWebExchange exchange, CallScope scope) {
        super(exchange);
        this.scope = scope;
        this.request = new ServerHttpRequestDecorator(exchange.getRequest()) {
            @Override
            public Flux<DataBuffer> getBody() {
                return super.getBody().transform(ScopedExchange.this::inScope);
            }
        };
    }

    @Override
    public ServerHttpRequest getRequest() {
        return request;
    }

    @Override
    public Mono<MultiValueMap<String, String>> getFormData() {
        return super.getFormData().transform(this::inScope);
    }

    @Override
    public Mono<MultiValueMap<String, Part>> getMultipartData() {
        return super.getMultipartData().transform(this::inScope);
    }

    @Override
    public Mono<WebSession> getSession() {
        return super.getSession().transform(this::inScope);
    }

    @Override
    public <T extends Principal> Mono<T> getPrincipal() {
        return super.<T>getPrincipal().transform(this::inScope);
    }

    private <T> Publisher<T> inScope(Publisher<T> part) {
        return Operators.<T, T>lift((source, reader) -> new Relay<>(reader, scope))
                .apply(part);
    }

    private record Relay<T>(CoreSubscriber<? super T> reader, CallScope scope) implements CoreSubscriber<T> {

        @Override
        public Context currentContext() {
            return reader.currentContext();
        }

        @Override
        public void onSubscribe(Subscription subscription) {
            reader.onSubscribe(subscription);
        }

        @Override
        public void onNext(T value) {
            try (CallScope.Entry entry = scope.enter()) {
                reader.onNext(value);
            }
        }

        @Override
        public void onError(Throwable failure) {
            reader.onError(failure);
        }

        @Override
        public void onComplete() {
            try (CallScope.Entry entry = scope.enter()) {
                reader.onComplete();
            }
        }
    }
}
