package io.github.concurrencylimiter.spring.web.reactive;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.spring.web.ReactiveRefusalWriter;
import io.github.concurrencylimiter.spring.web.Refusals;
import java.util.Objects;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.Ordered;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Refuses requests on WebFlux: for a route, or as the handler of a rejection that nothing else has handled. */
final class ReactiveRefusals implements WebExceptionHandler, Ordered {

    private static final int ORDER_OF_BOOTS_ERROR_HANDLER = -1;

    private final Refusals refusals;
    private final ReactiveRefusalWriter writer;
    private final ObjectProvider<HandlerMapping> mappings;

    ReactiveRefusals(Refusals refusals, ReactiveRefusalWriter writer, ObjectProvider<HandlerMapping> mappings) {
        this.refusals = refusals;
        this.writer = writer;
        this.mappings = mappings;
    }

    @Override
    public Mono<Void> handle(ServerWebExchange exchange, Throwable failure) {
        CallRejectedException rejected = Refusals.causeOf(failure);
        ServerHttpResponse response = exchange.getResponse();
        if (rejected == null || response.isCommitted()) {
            return Mono.error(failure);
        }
        return addCorsHeaders(exchange).then(Mono.defer(() -> {
            response.setStatusCode(refusals.begin(rejected, response.getHeaders()));
            return writer.write(exchange, rejected.rejection());
        }));
    }

    /** WebFlux adds them as it finds the handler, which a request that a filter refused has not come to. */
    private Mono<?> addCorsHeaders(ServerWebExchange exchange) {
        if (exchange.getRequest().getHeaders().getOrigin() == null
                || exchange.getResponse().getHeaders().getAccessControlAllowOrigin() != null) {
            return Mono.empty();
        }
        return Flux.fromStream(mappings.orderedStream())
                .concatMap(mapping -> mapping.getHandler(exchange))
                .next()
                .onErrorComplete();
    }

    /** The default writer. */
    static Mono<Void> writeProblem(ServerWebExchange exchange) {
        ServerHttpResponse response = exchange.getResponse();
        byte[] body =
                Refusals.body(Objects.requireNonNull(response.getStatusCode()).value());
        response.getHeaders().setContentType(MediaType.APPLICATION_PROBLEM_JSON);
        response.getHeaders().setContentLength(body.length);
        return response.writeWith(
                Mono.fromSupplier(() -> response.bufferFactory().wrap(body)));
    }

    @Override
    public int getOrder() {
        return ORDER_OF_BOOTS_ERROR_HANDLER;
    }
}
