package io.github.concurrencylimiter.spring.client.setup;

import io.github.concurrencylimiter.spring.client.call.LimitedRequestFactory;
import java.util.Objects;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/** Limits a {@code RestClient} at its request factory. */
final class RestClientAdapter extends BuilderAdapter<RestClient, RestClient.Builder> {

    private static final PrivateField<ClientHttpRequestFactory> CHOSEN_FACTORY = new PrivateField<>(
            "org.springframework.web.client.DefaultRestClientBuilder",
            "requestFactory",
            ClientHttpRequestFactory.class);
    private static final PrivateField<ClientHttpRequestFactory> BUILT_FACTORY = new PrivateField<>(
            "org.springframework.web.client.DefaultRestClient", "clientRequestFactory", ClientHttpRequestFactory.class);

    RestClientAdapter() {
        super(RestClient.class, RestClient.Builder.class);
    }

    @Override
    void addLimit(RestClient.Builder builder, ClientTable table) {
        ClientHttpRequestFactory factory = CHOSEN_FACTORY.get(builder);
        if (factory == null) {
            // Only by building does Spring pick a default.
            factory = Objects.requireNonNull(BUILT_FACTORY.get(builder.build()));
        }
        builder.requestFactory(LimitedRequestFactory.around(factory, table::limitFor))
                .requestInitializers(LimitedRequestFactory::addInitializerTo);
    }

    @Override
    RestClient buildLimited(RestClient.Builder builder, ClientTable table) {
        return builder.clone().apply(copy -> addLimit(copy, table)).build();
    }

    @Override
    RestClient.Builder mutate(RestClient client) {
        return client.mutate();
    }

    @Override
    public void registerHints(RuntimeHints hints) {
        super.registerHints(hints);
        CHOSEN_FACTORY.registerHint(hints);
        BUILT_FACTORY.registerHint(hints);
    }
}
