package io.github.concurrencylimiter.spring.client;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.spring.client.call.Attempts;
import io.github.concurrencylimiter.spring.client.call.ClientLimit;
import io.github.concurrencylimiter.spring.client.call.LimitedExchange;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Mono;

/**
 * Limits the requests of a {@code WebClient}. A client that is a bean, or is made by a builder that is one, can be limited
 * by the setting {@code concurrency-limiter.clients} instead.
 *
 * <p>Each subscription waits without a thread, and holds its permit until the response's body has ended or is
 * cancelled. A body that has had no subscriber for 10 seconds gives the permit back, and needs another to be read. A
 * rejected request is not sent, and fails with {@link CallRejectedException}. An answer of 429 or 503, or a timeout of the
 * connector, lowers an adaptive limit. A request inherits the call context, and inside a call of the same limiter it
 * borrows that one's permit.
 *
 * <p>Thread-safe.
 */
public final class LimiterExchangeFilter implements ExchangeFilterFunction {

    private final ClientLimit limit;

    /** Limits every request with this limiter, which may be a view with a key, a priority or other options. */
    public LimiterExchangeFilter(Limiter limiter) {
        this.limit = ClientLimit.of(limiter);
    }

    @Override
    public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
        return LimitedExchange.of(request, limit, new Attempts(request.url()), next);
    }
}
