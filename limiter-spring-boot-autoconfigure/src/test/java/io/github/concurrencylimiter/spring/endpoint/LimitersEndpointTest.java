package io.github.concurrencylimiter.spring.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@ExtendWith(OutputCaptureExtension.class)
class LimitersEndpointTest {

    private static final String WRITABLE = "management.endpoint.concurrencylimiters.access=unrestricted";
    private static final JsonMapper JSON = new JsonMapper();
    private static final HttpClient CLIENT = HttpClient.newHttpClient();

    /** With both servers on the class path, Tomcat would serve WebFlux too. */
    @EnableAutoConfiguration(
            excludeName = {
                "org.springframework.boot.tomcat.autoconfigure.reactive.TomcatReactiveWebServerAutoConfiguration",
                "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
            })
    static class Application {}

    @Test
    void changeIsRefusedUntilAccessIsGranted() throws Exception {
        try (ConfigurableApplicationContext app = start(WebApplicationType.SERVLET)) {
            assertThat(send(app, "/order-service", "{\"maxConcurrent\": 0}").statusCode())
                    .isEqualTo(405);
            assertThat(read(app, "/order-service").get("maxConcurrent").asInt()).isEqualTo(2);
        }
    }

    @Nested
    class OnMvc extends Writable {
        OnMvc() {
            super(WebApplicationType.SERVLET);
        }
    }

    @Nested
    class OnWebFlux extends Writable {
        OnWebFlux() {
            super(WebApplicationType.REACTIVE);
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Writable {
        private final ConfigurableApplicationContext app;

        Writable(WebApplicationType stack) {
            app = start(stack, WRITABLE);
        }

        @AfterAll
        void stop() {
            app.close();
        }

        @Test
        void showsAllOrOneInAnySpelling() throws Exception {
            ConcurrencyLimiter orders = app.getBean(LimiterRegistry.class).get("order-service");
            try (Permit first = orders.acquire();
                    Permit second = orders.acquire()) {
                assertThat(orders.tryAcquire()).isEmpty();

                assertThat(read(app, "/ORDER_SERVICE")).isEqualTo(JSON.readTree("""
                        {"name": "order-service", "type": "limiter", "limit": 2, "maxConcurrent": 2, "queueSize": 4,
                         "queueTimeout": "30s", "running": 2, "waiting": 0, "admitted": 2, "cancelled": 0, "rejected": 1,
                         "rejectedByReason": {"full": 1, "key_full": 0, "timeout": 0, "evicted": 0, "interrupted": 0,
                                              "shutdown": 0, "unavailable": 0}}"""));
            }
            assertThat(read(app, "").get("limiters").propertyNames())
                    .containsExactly("mail", "order-service", "resized", "search");
            assertThat(read(app, "/mail").get("type").asString()).isEqualTo("executor");
        }

        @Test
        void unknownNameIs404() throws Exception {
            assertThat(send(app, "/nobody", null).statusCode()).isEqualTo(404);
            assertThat(send(app, "/nobody", "{\"maxConcurrent\": 1}").statusCode())
                    .isEqualTo(404);
        }

        @Test
        void changeTakesEffectAndLogsOldAndNewValues(CapturedOutput output) throws Exception {
            CompletableFuture<Permit> waiter =
                    app.getBean(LimiterRegistry.class).get("resized").acquireAsync();

            HttpResponse<String> answer =
                    send(app, "/resized", "{\"maxConcurrent\": 3, \"queueSize\": \" 7 \", \"queueTimeout\": \"5s\"}");

            waiter.get(30, TimeUnit.SECONDS).close();
            assertThat(answer.statusCode()).isEqualTo(200);
            assertThat(JSON.readTree(answer.body()).get("queueSize").asInt()).isEqualTo(7);
            assertThat(output)
                    .contains("Limiter 'resized' changed: maxConcurrent from 0 to 3, queueTimeout from 30s to 5s,"
                            + " queueSize from 1 to 7");
        }

        @ParameterizedTest(name = "{1}")
        @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                search | ``                                            | The request changes nothing
                search | {}                                            | The request changes nothing
                search | {"maxConcurrent": null}                       | The request changes nothing
                search | {"queueSize": 1, "maxConcurent": 5}           | Did you mean 'maxConcurrent'?
                search | {"queueSize": 1, "name": "mail"}              | 'name' cannot be changed
                search | {"maxConcurrent": 5, "queueSize": -1}         | queueSize must be 0 or more, but is -1
                search | {"maxConcurrent": 5.5}                        | maxConcurrent must be a whole number
                search | {"maxConcurrent": 5, "queueTimeout": "soon"}  | queueTimeout must be a whole number with a unit
                search | {"queueSize": 1, "maxConcurrent": 1}          | maxConcurrent must be at least 2, but is 1
                mail   | {"maxConcurrent": 5, "queueTimeout": "1s"}    | 'mail' is an executor, which has no queueTimeout
                """)
        void badChangeGets400WithTheCauseAndChangesNothing(String name, String body, String cause) throws Exception {
            JsonNode before = read(app, "");

            HttpResponse<String> answer = send(app, "/" + name, body);

            assertThat(answer.statusCode()).isEqualTo(400);
            assertThat(JSON.readTree(answer.body()).get("error").asString()).contains(cause);
            assertThat(read(app, "")).isEqualTo(before);
        }

        @Test
        void bodyThatIsNotJsonGets400() throws Exception {
            assertThat(send(app, "/search", "maxConcurrent=5").statusCode()).isEqualTo(400);
        }
    }

    private static ConfigurableApplicationContext start(WebApplicationType stack, String... more) {
        return new SpringApplicationBuilder(Application.class)
                .web(stack)
                .registerShutdownHook(false)
                .properties(
                        "server.port=0",
                        "server.address=127.0.0.1",
                        "server.shutdown=immediate",
                        "management.endpoints.web.exposure.include=concurrencylimiters",
                        "concurrency-limiter.instances.order-service.max-concurrent=2",
                        "concurrency-limiter.instances.order-service.queue-size=4",
                        "concurrency-limiter.instances.resized.max-concurrent=0",
                        "concurrency-limiter.instances.resized.queue-size=1",
                        "concurrency-limiter.instances.search.max-concurrent=9",
                        "concurrency-limiter.instances.search.adaptive=true",
                        "concurrency-limiter.instances.search.min-concurrent=2",
                        "concurrency-limiter.executors.mail.max-concurrent=1")
                .properties(more)
                .run();
    }

    private static JsonNode read(ApplicationContext app, String path) throws Exception {
        return JSON.readTree(send(app, path, null).body());
    }

    /** A POST, or with no body a GET. */
    private static HttpResponse<String> send(ApplicationContext app, String path, String body) throws Exception {
        String port = app.getEnvironment().getProperty("local.server.port");
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/concurrencylimiters" + path));
        if (body != null) {
            request.header("Content-Type", "application/json").POST(BodyPublishers.ofString(body));
        }
        return CLIENT.send(request.build(), BodyHandlers.ofString());
    }
}
