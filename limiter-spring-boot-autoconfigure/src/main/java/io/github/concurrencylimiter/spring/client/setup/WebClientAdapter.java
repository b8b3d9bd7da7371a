package io.github.concurrencylimiter.spring.client.setup;

import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.spring.client.call.Attempts;
import io.github.concurrencylimiter.spring.client.call.ClientLimit;
import io.github.concurrencylimiter.spring.client.call.LimitedExchange;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

/** Limits a {@code WebClient} with its last filter, which sees every attempt. Its first one notes the URL as given. */
final class WebClientAdapter extends BuilderAdapter<WebClient, WebClient.Builder> {

    private static final ExchangeFilterFunction FIRST = (request, next) -> next.exchange(ClientRequest.from(request)
            .attribute(Attempts.ATTRIBUTE, new Attempts(request.url()))
            .build());

    private record Last(ClientTable table) implements ExchangeFilterFunction {

        @Override
        public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
            Attempts attempts = Attempts.of(request.attributes(), request.url());
            ClientLimit limit = table.limitFor(attempts.url(), request.url());
            return limit == null ? next.exchange(request) : LimitedExchange.of(request, limit, attempts, next);
        }
    }

    WebClientAdapter() {
        super(WebClient.class, WebClient.Builder.class);
    }

    @Override
    void addLimit(WebClient.Builder builder, ClientTable table) {
        builder.filters(filters -> {
            if (!filters.removeIf(filter -> filter == FIRST || filter instanceof Last)) {
                builder.defaultRequest(request -> request.attribute(LimitedExchange.ASSEMBLED_IN, CallScope.current()));
            }
            filters.add(0, FIRST);
            filters.add(new Last(table));
        });
    }

    @Override
    WebClient buildLimited(WebClient.Builder builder, ClientTable table) {
        return builder.clone().apply(copy -> addLimit(copy, table)).build();
    }

    @Override
    WebClient.Builder mutate(WebClient client) {
        return client.mutate();
    }
}
