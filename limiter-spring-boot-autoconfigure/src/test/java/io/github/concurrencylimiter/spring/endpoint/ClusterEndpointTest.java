package io.github.concurrencylimiter.spring.endpoint;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.spring.RunningApplication.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.redis.RedisPermits;
import io.github.concurrencylimiter.spring.RunningApplication;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.JsonNode;

@NeedsRedis
@ExtendWith(OutputCaptureExtension.class)
class ClusterEndpointTest {

    private static Path folder;
    private static RedisServer redis;
    private static RunningApplication app;

    static class OwnStore {
        @Bean
        RedisPermits ownPermits() {
            return connect();
        }

        @Bean
        ConcurrencyLimiter own(RedisPermits ownPermits) {
            return limiterOfTwo("own", ownPermits);
        }

        @Bean
        RedisPermits stoppedPermits() throws IOException {
            try (RedisServer stopped = new RedisServer(folder).start()) {
                return RedisPermits.builder(stopped.url()).build();
            }
        }

        @Bean
        ConcurrencyLimiter cutOff(RedisPermits stoppedPermits) {
            return limiterOfTwo("cut-off", stoppedPermits);
        }
    }

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        folder = directory;
        redis = new RedisServer(directory).start();
        app = new RunningApplication(
                WebApplicationType.SERVLET, """
                concurrency-limiter.defaults.scope=cluster
                concurrency-limiter.instances.partner.max-concurrent=2
                concurrency-limiter.instances.resized.max-concurrent=2
                concurrency-limiter.instances.observed.max-concurrent=0
                concurrency-limiter.instances.roomy.max-concurrent=5
                concurrency-limiter.instances.roomy.queue-size=5
                concurrency-limiter.redis.timeout=5s
                concurrency-limiter.redis.lease=60s
                concurrency-limiter.redis.url=%s
                %s""".formatted(redis.url(), RunningApplication.WRITABLE), OwnStore.class);
        eventually(() -> assertThat(app.report("partner").get("redisReachable").asBoolean())
                .isTrue());
    }

    @AfterAll
    static void stop() {
        app.close();
        redis.close();
    }

    @Test
    void permitsThatAnotherJvmHoldsAreOnTheEndpointAndInAGauge() {
        try (RedisPermits elsewhere = connect()) {
            ConcurrencyLimiter other = limiterOfTwo("partner", elsewhere);
            Gauge gauge = app.bean(MeterRegistry.class)
                    .get("concurrency.limiter.cluster.running")
                    .tag("name", "partner")
                    .gauge();
            try (Permit first = other.acquire();
                    Permit second = other.acquire()) {
                assertThat(app.limiter("partner").tryAcquire()).isEmpty();

                assertThat(app.report("partner").get("running").asInt()).isZero();
                assertThat(app.report("partner").get("clusterRunning").asInt()).isEqualTo(2);
                assertThat(gauge.value()).isEqualTo(2);
            }
        }
    }

    @Test
    void roundTripToRedisIsNotAWait() {
        app.limiter("roomy").acquire().close();
        app.limiter("roomy").acquireAsync().join().close();

        assertThat(app.bean(MeterRegistry.class)
                        .get("concurrency.limiter.wait")
                        .tag("name", "roomy")
                        .timer()
                        .count())
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"resized", "own"})
    void changeOfTheLimitReachesEveryJvmUntilTheConfiguredOneIsSent(String name, CapturedOutput output) {
        try (RedisPermits elsewhere = connect()) {
            ConcurrencyLimiter other = limiterOfTwo(name, elsewhere);

            JsonNode answer = json(
                    app.change(name, "{\"maxConcurrent\": 1, \"queueSize\": 3}").body());

            assertThat(Stream.of("limit", "maxConcurrent", "configuredMaxConcurrent", "queueSize"))
                    .map(field -> answer.get(field).asInt())
                    .containsExactly(1, 1, 2, 3);
            assertThat(output)
                    .contains("'" + name + "' changed: maxConcurrent from 2 to 1 on every JVM, queueSize from 0 to 3");
            eventually(() -> assertThat(other.stats().limit()).isOne());
            assertThat(other.stats().queueSize()).isZero();
            try (Permit only = app.limiter(name).acquire()) {
                assertThat(other.tryAcquire()).isEmpty();
            }

            app.change(name, "{\"maxConcurrent\": 2}");

            eventually(() -> assertThat(other.stats().limit()).isEqualTo(2));
        }
    }

    @Test
    void changeWithABadValueStoresNothing() {
        assertThat(app.change("partner", "{\"queueSize\": -1, \"maxConcurrent\": 9}")
                        .statusCode())
                .isEqualTo(400);
        assertThat(app.report("partner").get("maxConcurrent").asInt()).isEqualTo(2);
    }

    @Test
    void changeThatCannotBeStoredGets503WithTheCauseAndChangesNothing() {
        HttpResponse<String> answer = app.change("cut-off", "{\"maxConcurrent\": 1, \"queueSize\": 3}");

        assertThat(answer.statusCode()).isEqualTo(503);
        assertThat(json(answer.body()).get("error").asString()).contains("'cut-off'", "could not be stored", "Redis");
        assertThat(app.limiter("cut-off").stats())
                .extracting(LimiterStats::limit, LimiterStats::queueSize)
                .containsExactly(2, 0);
    }

    @Test
    void observeOnlyCanBeSwitchedOn() {
        assertThat(app.change("observed", "{\"observeOnly\": true}").statusCode())
                .isEqualTo(200);

        app.limiter("observed").acquire().close();

        eventually(() ->
                assertThat(app.report("observed").get("wouldReject").asInt()).isOne());
    }

    private static RedisPermits connect() {
        RedisPermits permits = RedisPermits.builder(redis.url())
                .lease(Duration.ofSeconds(60))
                .timeout(Duration.ofSeconds(5))
                .build();
        eventually(() -> assertThat(permits.isReachable()).isTrue());
        return permits;
    }

    private static ConcurrencyLimiter limiterOfTwo(String name, RedisPermits permits) {
        return ConcurrencyLimiter.builder(name)
                .maxConcurrent(2)
                .permitStore(permits.storeFor(name, 0))
                .build();
    }
}
