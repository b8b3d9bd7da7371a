package io.github.concurrencylimiter.spring.web.reactive;

import io.github.concurrencylimiter.CallScope;
import org.reactivestreams.Subscription;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * Ends a request's body inside the request's scope. WebFlux calls a controller that takes the body from there, and its own
 * code, unlike the publisher that it returns, cannot see Reactor's context.
 */
final class ScopedRequest extends ServerHttpRequestDecorator {

    private final CallScope scope;

    ScopedRequest(ServerHttpRequest request, CallScope scope) {
        super(request);
        this.scope = scope;
    }

    @Override
    public Flux<DataBuffer> getBody() {
        return super.getBody()
                .transform(Operators.<DataBuffer, DataBuffer>lift((body, reader) -> new Relay(reader, scope)));
    }

    private record Relay(CoreSubscriber<? super DataBuffer> reader, CallScope scope)
            implements CoreSubscriber<DataBuffer> {

        @Override
        public Context currentContext() {
            return reader.currentContext();
        }

        @Override
        public void onSubscribe(Subscription subscription) {
            reader.onSubscribe(subscription);
        }

        @Override
        public void onNext(DataBuffer part) {
            reader.onNext(part);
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
