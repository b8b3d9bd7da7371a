package io.github.concurrencylimiter.spring.endpoint;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.spring.RunningApplication.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.spring.RunningApplication;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import tools.jackson.databind.JsonNode;

@ExtendWith(OutputCaptureExtension.class)
class LimitersEndpointTest {

    private static final String SETTINGS = """
            concurrency-limiter.instances.order-service.max-concurrent=2
            concurrency-limiter.instances.order-service.queue-size=4
            concurrency-limiter.instances.resized.max-concurrent=0
            concurrency-limiter.instances.resized.queue-size=1
            concurrency-limiter.instances.search.max-concurrent=9
            concurrency-limiter.instances.search.adaptive=true
            concurrency-limiter.instances.search.min-concurrent=2
            concurrency-limiter.instances.site.max-concurrent=200
            concurrency-limiter.instances.site.reserved-for-high=5
            concurrency-limiter.instances.tenants.max-concurrent=40
            concurrency-limiter.instances.tenants.max-concurrent-per-key=2
            concurrency-limiter.instances.tenants.queue-size=4
            concurrency-limiter.instances.vendors.max-concurrent=4
            concurrency-limiter.instances.vendors.max-concurrent-per-key=2
            concurrency-limiter.instances.vendors.show-keys=true
            concurrency-limiter.executors.mail.max-concurrent=1
            """;

    @Test
    void changeIsRefusedUntilAccessIsGranted() {
        try (RunningApplication app = new RunningApplication(WebApplicationType.SERVLET, SETTINGS)) {
            assertThat(app.change("order-service", "{\"maxConcurrent\": 0}").statusCode())
                    .isEqualTo(405);
            assertThat(app.report("order-service").get("maxConcurrent").asInt()).isEqualTo(2);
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
        private final RunningApplication app;

        Writable(WebApplicationType stack) {
            app = new RunningApplication(stack, SETTINGS + RunningApplication.WRITABLE);
        }

        @AfterAll
        void stop() {
            app.close();
        }

        @Test
        void showsAllOrOneInAnySpelling() {
            ConcurrencyLimiter orders = app.limiter("order-service");
            try (Permit first = orders.acquire();
                    Permit second = orders.acquire()) {
                assertThat(orders.tryAcquire()).isEmpty();

                assertThat(app.report("ORDER_SERVICE")).isEqualTo(json("""
                        {"name": "order-service", "type": "limiter", "limit": 2, "maxConcurrent": 2, "queueSize": 4,
                         "queueTimeout": "30s", "running": 2, "waiting": 0, "admitted": 2, "cancelled": 0, "rejected": 1,
                         "rejectedByReason": {"full": 1, "key_full": 0, "timeout": 0, "evicted": 0, "interrupted": 0,
                                              "shutdown": 0, "unavailable": 0},
                         "rejectedByPriority": {"low": 0, "normal": 1, "high": 0}, "peakRunning": 2,
                         "observeOnly": false, "wouldReject": 0, "trackHolders": false, "holders": []}"""));
            }
            assertThat(app.reports().propertyNames())
                    .containsExactly("mail", "order-service", "resized", "search", "site", "tenants", "vendors");
            assertThat(app.report("mail").get("type").asString()).isEqualTo("executor");
        }

        @Test
        void unknownNameIs404() {
            assertThat(app.get("/actuator/concurrencylimiters/nobody").join().statusCode())
                    .isEqualTo(404);
            assertThat(app.change("nobody", "{\"maxConcurrent\": 1}").statusCode())
                    .isEqualTo(404);
        }

        @Test
        void changeTakesEffectAndLogsOldAndNewValues(CapturedOutput output) throws Exception {
            CompletableFuture<Permit> waiter = app.limiter("resized").acquireAsync();

            HttpResponse<String> answer =
                    app.change("resized", "{\"maxConcurrent\": 3, \"queueSize\": \" 7 \", \"queueTimeout\": \"5s\"}");

            waiter.get(30, TimeUnit.SECONDS).close();
            assertThat(answer.statusCode()).isEqualTo(200);
            assertThat(json(answer.body()).get("queueSize").asInt()).isEqualTo(7);
            assertThat(output)
                    .contains("Limiter 'resized' changed: maxConcurrent from 0 to 3, queueTimeout from 30s to 5s,"
                            + " queueSize from 1 to 7");
        }

        @Test
        void trackingThatIsSwitchedOnListsTheOldestHundredOfTheLaterCalls() {
            ConcurrencyLimiter site = app.limiter("site");
            List<Permit> permits =
                    new ArrayList<>(List.of(site.withOrigin("earlier").acquire()));

            app.change("site", "{\"trackHolders\": true}");
            permits.add(site.withOrigin("oldest").acquire());
            Stream.generate(site::acquire).limit(120).forEach(permits::add);

            JsonNode holders = app.report("site").get("holders");
            assertThat(holders).hasSize(100);
            assertThat(holders.findValuesAsString("origin")).containsExactly("oldest");
            assertThat(holders.get(0).get("thread").asString())
                    .isEqualTo(Thread.currentThread().getName());
            assertThat(app.reports().findValues("holders")).isEmpty();

            permits.forEach(Permit::close);
            JsonNode answer =
                    json(app.change("site", "{\"trackHolders\": \" Off \"}").body());
            assertThat(answer.get("trackHolders").asBoolean()).isFalse();
        }

        @Test
        void tenBusiestKeysShowAsDigestsAndTheirShareCanBeRaised() {
            ConcurrencyLimiter tenants = app.limiter("tenants");
            List<CompletableFuture<Permit>> calls = Stream.concat(
                            IntStream.range(0, 12).boxed(), Stream.of("abc", "abc", "abc"))
                    .map(key -> tenants.forKey(key).acquireAsync())
                    .toList();

            JsonNode top = app.report("tenants").get("topKeys");
            assertThat(top).hasSize(10);
            // The SHA-256 of "abc" is the standard's own example.
            assertThat(top.get(0)).isEqualTo(json("{\"key\": \"ba7816bf\", \"running\": 2, \"waiting\": 1}"));
            assertThat(app.reports().findValues("topKeys")).isEmpty();

            JsonNode answer =
                    json(app.change("tenants", "{\"maxConcurrentPerKey\": 3}").body());
            assertThat(answer.get("maxConcurrentPerKey").asInt()).isEqualTo(3);
            assertThat(answer.at("/topKeys/0/running").asInt()).isEqualTo(3);
            calls.forEach(call -> call.join().close());
            assertThat(app.report("tenants").get("topKeys")).isEmpty();
        }

        @Test
        void showKeysGivesTheStartOfTheirText() {
            String key = "\"<b>" + "x".repeat(300);
            try (Permit held = app.limiter("vendors").forKey(key).acquire()) {
                assertThat(app.report("vendors").at("/topKeys/0/key").asString())
                        .isEqualTo(key.substring(0, 200));
            }
        }

        @Test
        void executorsTrackTheirTasksToo() {
            app.change("mail", "{\"trackHolders\": true}");

            JsonNode report = CompletableFuture.supplyAsync(() -> app.report("mail"), app.bean("mail", Executor.class))
                    .join();

            assertThat(report.get("holders"))
                    .singleElement()
                    .satisfies(task -> assertThat(task.get("thread").asString()).contains("mail"));
            assertThat(report.propertyNames()).doesNotContain("observeOnly", "wouldReject", "rejectedByPriority");
            eventually(
                    () -> assertThat(app.report("mail").get("running").asInt()).isZero());
        }

        @ParameterizedTest(name = "{0} {1}")
        @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                search | ``                                            | The request changes nothing
                search | {}                                            | The request changes nothing
                search | {"maxConcurrent": null}                       | The request changes nothing
                search | {"queueSize": 1, "maxConcurent": 5}           | Did you mean 'maxConcurrent'?
                search | {"queueSize": 1, "name": "mail"}              | 'name' cannot be changed
                search | {"maxConcurrent": 5, "queueSize": -1}         | queueSize must be at least 0, but is -1
                search | {"maxConcurrent": 5.5}                        | maxConcurrent must be a whole number
                search | {"maxConcurrent": 5, "queueTimeout": "soon"}  | queueTimeout must be a whole number with a unit
                search | {"queueSize": 1, "maxConcurrent": 1}          | maxConcurrent must be at least minConcurrent (2), but is 1
                mail   | {"maxConcurrent": 5, "queueTimeout": "1s"}    | 'mail' is an executor, which has no queueTimeout
                mail   | {"maxConcurrent": 5, "observeOnly": true}     | 'mail' is an executor, which has no observeOnly
                search | {"trackHolders": true, "observeOnly": "soon"} | observeOnly must be true or false
                search | {"maxConcurrent": 5, "observeOnly": true}     | observeOnly
                site   | {"maxConcurrent": 5, "observeOnly": true}     | maxConcurrent must be
                site   | {"queueSize": 1, "maxConcurrentPerKey": 1}    | only if it was set from the start
                tenants| {"queueSize": 1, "maxConcurrentPerKey": 0}    | maxConcurrentPerKey must be at least 1
                mail   | {"maxConcurrentPerKey": 1}                    | 'mail' is an executor, which has no maxConcurrentPerKey
                site   | {"observe-only": true}                        | Did you mean 'observeOnly'?
                """)
        void badChangeGets400WithTheCauseAndChangesNothing(String name, String body, String cause) {
            JsonNode before = app.reports();

            HttpResponse<String> answer = app.change(name, body);

            assertThat(answer.statusCode()).isEqualTo(400);
            assertThat(json(answer.body()).get("error").asString()).contains(cause);
            assertThat(app.reports()).isEqualTo(before);
        }

        @Test
        void numberWithBlanksInsideGets400() {
            HttpResponse<String> answer = app.change("search", "{\"maxConcurrent\": \"1" + " ".repeat(50_000) + "2\"}");

            assertThat(answer.statusCode()).isEqualTo(400);
            assertThat(answer.body()).contains("must be a whole number").hasSizeLessThan(200);
        }

        @Test
        void pathAloneDecidesWhichLimiterIsChangedOrShown() {
            JsonNode before = app.reports();

            assertThat(List.of(
                            app.change("search", "{\"limiterName\": \"site\", \"queueSize\": 3}"),
                            app.change("search?limiterName=site", "{\"queueSize\": 3}"),
                            app.change("search?limiterName=site&limiterName=site", "{\"queueSize\": 3}")))
                    .allSatisfy(answer -> assertThat(answer.body()).doesNotContain("\"site\""));
            assertThat(app.reports().get("site")).isEqualTo(before.get("site"));
            assertThat(app.report("search?limiterName=site").toString()).doesNotContain("\"site\"");
            assertThat(app.change("order/service", "{\"queueSize\": 3}").statusCode())
                    .isEqualTo(404);
        }

        @Test
        void bodyThatIsNotJsonGets400() {
            assertThat(app.change("search", "maxConcurrent=5").statusCode()).isEqualTo(400);
        }
    }
}
