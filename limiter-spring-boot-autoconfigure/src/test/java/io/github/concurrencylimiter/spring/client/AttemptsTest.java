package io.github.concurrencylimiter.spring.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.CallRejectedException;
import java.net.URI;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ApplicationContext;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ReactorClientHttpRequestFactory;
import org.springframework.http.client.support.HttpRequestWrapper;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;

/** What the application's own interceptors and filters do to a request: send it again, or elsewhere. */
@SuppressWarnings("removal") // RestTemplate.
class AttemptsTest extends ConfiguredClients {

    private static List<UnaryOperator<String>> clients(
            ApplicationContext context, ClientHttpRequestInterceptor interceptor, ExchangeFilterFunction filter) {
        Object templates = ReflectionTestUtils.invokeMethod(
                context.getBean("restTemplateBuilder"), "interceptors", List.of(interceptor));
        return List.of(
                Kind.of(Kind.restClients(context)
                        .requestInterceptor(interceptor)
                        .build()),
                Kind.of(Kind.build(templates)),
                Kind.of(Kind.webClients(context).filter(filter).build()));
    }

    @Test
    void rejectedRequestIsNotSentByASecondAttempt() {
        ClientHttpRequestInterceptor again = (request, body, execution) -> {
            try {
                return execution.execute(request, body);
            } catch (RuntimeException failure) {
                return execution.execute(request, body);
            }
        };
        runner.withPropertyValues(LIMITER + "max-concurrent=0").run(context -> {
            for (var client : clients(
                    context, again, (request, next) -> next.exchange(request).retry(1))) {
                assertThatThrownBy(() -> client.apply(partner.url("/api/ok")))
                        .isInstanceOf(CallRejectedException.class);
            }

            assertThat(partner.requests()).isZero();
            assertThat(limiter(context).stats().rejected()).isEqualTo(6);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"/api/429", "/api/202"})
    void everyAttemptIsCountedAndNoneWaitsForOneThatWasLeftOpen(String path) {
        ClientHttpRequestInterceptor twice = (request, body, execution) -> {
            execution.execute(request, body);
            return execution.execute(request, body);
        };
        runner.withPropertyValues(LIMITER + "max-concurrent=1").run(context -> {
            for (var client : clients(
                    context,
                    twice,
                    (request, next) -> next.exchange(request).flatMap(first -> next.exchange(request)))) {
                inBackground(client, partner.url(path))
                        .exceptionally(Throwable::toString)
                        .join();
            }

            assertThat(partner.requests()).isEqualTo(6);
            assertThat(limiter(context).stats().admitted()).isEqualTo(6);
            assertIdle(context);
        });
    }

    @Test
    void tokenCanBeFetchedWhileARefusalIsStillOpen() {
        runner.withPropertyValues(LIMITER + "max-concurrent=1").run(context -> {
            RestClient client = Kind.restClients(context)
                    .requestInterceptor((request, body, execution) -> {
                        var refusal = execution.execute(request, body);
                        assertThat(Kind.REST_CLIENT.in(context).apply(partner.url("/api/token/ok")))
                                .isEqualTo(Partner.BODY);
                        return refusal;
                    })
                    .build();

            assertThatThrownBy(() -> Kind.of(client).apply(partner.url("/api/401")))
                    .hasMessageContainingAll("401", Partner.BODY);
            assertThat(partner.requests()).isEqualTo(2);
            assertIdle(context);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"/api/ok /ok", "/ok /api/ok"})
    void requestThatIsSentElsewhereMatchesByEitherUrl(String paths) {
        URI elsewhere = URI.create(partner.url(paths.substring(paths.indexOf(' ') + 1)));
        ClientHttpRequestInterceptor redirect = (request, body, execution) -> execution.execute(
                new HttpRequestWrapper(request) {
                    @Override
                    public URI getURI() {
                        return elsewhere;
                    }
                },
                body);
        runner.run(context -> {
            for (var client : clients(
                    context,
                    redirect,
                    (request, next) -> next.exchange(
                            ClientRequest.from(request).url(elsewhere).build()))) {
                assertThat(client.apply(partner.url(paths.substring(0, paths.indexOf(' ')))))
                        .isEqualTo(Partner.BODY);
            }

            assertThat(limiter(context).stats().admitted()).isEqualTo(3);
            assertIdle(context);
        });
    }

    @Test
    void requestIsAsItWouldBeWithNoLimit() {
        runner.run(context -> {
            for (RestClient.Builder builder : List.of(RestClient.builder(), Kind.restClients(context))) {
                assertThat(Kind.of(builder.requestFactory(new ReactorClientHttpRequestFactory())
                                        .build())
                                .apply(partner.url("/api/ok")))
                        .isEqualTo(Partner.BODY);
            }

            assertThat(limiter(context).stats().admitted()).isOne();
            assertThat(partner.headers().get(1)).isEqualTo(partner.headers().get(0));
        });
    }
}
