package io.github.concurrencylimiter.spring.client;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Limiter;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.ReactorClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

class RequestInterceptorTest extends ClientContract {

    private final RestClient client = builder(watched, PATIENT).build();

    private static RestClient.Builder builder(Limiter limiter, Duration timeout) {
        ReactorClientHttpRequestFactory requests = new ReactorClientHttpRequestFactory();
        requests.setReadTimeout(timeout);
        return RestClient.builder().requestFactory(requests).requestInterceptor(new LimiterRequestInterceptor(limiter));
    }

    @Override
    UnaryOperator<String> client(Limiter limiter, Duration timeout) {
        RestClient made = builder(limiter, timeout).build();
        return url -> made.get().uri(url).retrieve().body(String.class);
    }

    @Override
    void drop(String url) {
        open(url);
    }

    private ClientHttpResponse open(String url) {
        return client.get().uri(url).exchange((request, response) -> response, false);
    }

    @Test
    void bodyThatIsNeverReadGivesThePermitBack() {
        client.get().uri(partner.url("/ok")).retrieve().toBodilessEntity();

        assertThat(outcomes.closedBy).containsExactly("close");
    }

    @Test
    void droppedResponseGivesThePermitBackWhenItIsCollected() {
        drop(partner.url("/ok"));

        eventually(() -> {
            System.gc();
            assertRunning(0);
        });
        assertThat(outcomes.closedBy).containsExactly("closeAsFailed");
    }

    @Test
    void streamKeepsThePermitUntilItIsClosedEarly() throws IOException {
        try (InputStream body = open(partner.url("/held")).getBody()) {
            assertThat(new String(body.readNBytes(5), UTF_8)).isEqualTo("first");
            assertRunning(1);
        }

        assertThat(outcomes.closedBy).containsExactly("close");
    }

    @Test
    void bodyThatIsReadToItsEndGivesThePermitBackOnceAndBeforeItIsClosed() throws IOException {
        try (ClientHttpResponse response = open(partner.url("/ok"))) {
            assertRunning(1);
            assertThat(response.getBody().readAllBytes()).asString(UTF_8).isEqualTo(Partner.BODY);
            assertRunning(0);
        }

        assertThat(outcomes.closedBy).containsExactly("close");
    }

    @Test
    void timeoutsOfTheJdksClientsAreOverloadToo() {
        JdkClientHttpRequestFactory jdk = new JdkClientHttpRequestFactory();
        jdk.setReadTimeout(HASTY);
        SimpleClientHttpRequestFactory simple = new SimpleClientHttpRequestFactory();
        simple.setReadTimeout(HASTY);

        for (RestClient hasty : new RestClient[] {
            client.mutate().requestFactory(jdk).build(),
            client.mutate().requestFactory(simple).build()
        }) {
            assertThatThrownBy(() -> hasty.post()
                            .uri(partner.url("/silent"))
                            .body("question")
                            .retrieve()
                            .toBodilessEntity())
                    .hasStackTraceContaining("TimeoutException");
        }

        assertThat(outcomes.closedBy).containsExactly("closeAsOverloaded", "closeAsOverloaded");
    }

    @Test
    void sharedPermitServesOneRequestAtATime() {
        limiter.run(() -> {
            try (ClientHttpResponse first = open(partner.url("/ok"))) {
                assertThatThrownBy(() -> get("/ok")).isInstanceOf(CallRejectedException.class);
            }
            assertThat(get("/ok")).isEqualTo(Partner.BODY);
        });
    }

    @Test
    void requestForATokenDoesNotWaitForTheRequestThatNeedsIt() {
        RestClient authorized = client.mutate()
                .requestInterceptor((request, body, execution) -> {
                    request.getHeaders().setBearerAuth(get("/token/ok"));
                    return execution.execute(request, body);
                })
                .build();

        assertThat(authorized.get().uri(partner.url("/ok")).retrieve().body(String.class))
                .isEqualTo(Partner.BODY);
        assertThat(partner.requests()).isEqualTo(2);
    }
}
