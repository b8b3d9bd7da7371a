package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.Rejection;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Writes the answer to a refused request on WebFlux. Declare one bean of this type to replace the default problem
 * document, both for routes and for rejections that the application does not handle.
 */
@FunctionalInterface
public interface ReactiveRefusalWriter {

    /**
     * Writes the refusal. It may be called on an event loop, so it must not block.
     *
     * @param exchange its response has no body yet; the status, {@code Retry-After} and {@code Cache-Control} are set,
     *     and may be changed
     * @param rejection why; its message holds live counts, which clients should not see
     * @return completes when the refusal is written
     */
    Mono<Void> write(ServerWebExchange exchange, Rejection rejection);
}
