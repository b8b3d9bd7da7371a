package io.github.concurrencylimiter.integration.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.integration.Application;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.web.client.RestClient;

/** Apache's client retries a 429 by itself, below any limit. The manual gives the line that stops it. */
@Tag("slow")
class ApacheRetriesTest {

    static class NoRetries {
        @Bean
        ClientHttpRequestFactoryBuilder<?> requestFactories() {
            return ClientHttpRequestFactoryBuilder.httpComponents()
                    .withHttpClientCustomizer(HttpClientBuilder::disableAutomaticRetries);
        }
    }

    @Test
    void limiterSeesEveryRefusal() {
        try (Stock stock = new Stock();
                Application application = Application.start("""
                        concurrency-limiter.instances.stock.max-concurrent=1
                        concurrency-limiter.clients[0].url=%s
                        concurrency-limiter.clients[0].limiter=stock
                        """.formatted(stock.url()), NoRetries.class)) {
            RestClient client = application.bean(RestClient.Builder.class).build();

            assertThatThrownBy(() ->
                            client.get().uri(stock.url() + "/busy").retrieve().toBodilessEntity())
                    .hasMessageContaining("429");

            assertThat(stock.requests)
                    .singleElement()
                    .satisfies(headers ->
                            assertThat(headers.getFirst("User-Agent")).startsWith("Apache-HttpClient"));
            assertThat(application.limiter("stock").stats().admitted()).isOne();
            assertThat(application.limiter("stock").stats().running()).isZero();
        }
    }
}
