package io.github.concurrencylimiter.integration.clients;

import static io.github.concurrencylimiter.fixtures.Eventually.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import io.github.concurrencylimiter.fixtures.ChildJvm;
import io.github.concurrencylimiter.fixtures.DelayingProxy;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.integration.Application;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.http.MediaType;
import org.springframework.web.client.RestClient;

/** One POST to one of several busy applications, each in a JVM of its own and across a network from Redis. */
@NeedsRedis
@Tag("slow")
class FleetChangeTest {

    private static final int CONFIGURED = 10;
    private static final String ENDPOINT = "endpoint ";

    private final RestClient operator = RestClient.create();
    private final List<Process> processes = new ArrayList<>();
    private final List<CompletableFuture<String>> endpoints = new ArrayList<>();

    /** Calls stock from more threads than the whole limit, until its standard input ends. */
    static final class Shop {

        @SuppressWarnings("FutureReturnValueIgnored") // A caller that fails leaves the limit unreached.
        public static void main(String[] arguments) throws IOException {
            Application shop = Application.serve("""
                    management.endpoints.web.exposure.include=concurrencylimiters
                    management.endpoint.concurrencylimiters.access=unrestricted
                    concurrency-limiter.redis.url=%s
                    concurrency-limiter.redis.timeout=5s
                    concurrency-limiter.instances.stock.scope=cluster
                    concurrency-limiter.instances.stock.max-concurrent=%d
                    concurrency-limiter.instances.stock.queue-size=100
                    concurrency-limiter.instances.stock.queue-timeout=1m
                    """.formatted(arguments[0], CONFIGURED));
            RestClient stock = RestClient.create(arguments[1]);
            System.out.println(ENDPOINT + shop.url("/actuator/concurrencylimiters/stock"));
            for (int i = 0; i <= CONFIGURED; i++) {
                Executors.newSingleThreadScheduledExecutor()
                        .scheduleWithFixedDelay(
                                () -> shop.limiter("stock")
                                        .call(() -> stock.get().retrieve().body(String.class), rejection -> ""),
                                0,
                                10,
                                TimeUnit.MILLISECONDS);
            }
            System.in.readAllBytes();
            Runtime.getRuntime().halt(0);
        }
    }

    @AfterEach
    void stop() {
        processes.forEach(Process::destroyForcibly);
    }

    @Test
    void holdsOnAllAndOnOneThatStartsAfterRedisLostItsData(@TempDir Path directory) throws IOException {
        try (RedisServer redis = new RedisServer(directory).start();
                DelayingProxy network = new DelayingProxy(redis, Duration.ofMillis(4));
                Stock stock = new Stock()) {
            for (int i = 0; i < 3; i++) {
                startShop(network, stock);
            }
            assertHolds(CONFIGURED, stock);

            long start = System.nanoTime();
            post(0, 2);
            assertShown(2);
            System.out.println("A POST held on all JVMs after " + (System.nanoTime() - start) / 1_000_000 + " ms");
            assertHolds(2, stock);

            redis.close();
            redis.start();
            patiently(() -> assertThat(redis.keys()).anyMatch(key -> key.endsWith(":limit")));
            startShop(network, stock);
            assertHolds(2, stock);

            post(3, CONFIGURED);
            assertHolds(CONFIGURED, stock);
            stop();
        }
    }

    private void startShop(DelayingProxy network, Stock stock) throws IOException {
        Process shop = ChildJvm.with("-XX:TieredStopAtLevel=1", Shop.class.getName(), network.url(), stock.url())
                .start();
        CompletableFuture<String> endpoint = new CompletableFuture<>();
        new Thread(() -> shop.inputReader(UTF_8).lines().forEach(line -> {
                    System.out.println("[" + shop.pid() + "] " + line);
                    if (line.startsWith(ENDPOINT)) {
                        endpoint.complete(line.substring(ENDPOINT.length()));
                    }
                }))
                .start();
        processes.add(shop);
        endpoints.add(endpoint);
    }

    private void post(int shop, int limit) {
        operator.post()
                .uri(endpoints.get(shop).join())
                .contentType(MediaType.APPLICATION_JSON)
                .body(Map.of("maxConcurrent", limit))
                .retrieve()
                .toBodilessEntity();
    }

    private void assertShown(int limit) {
        patiently(() -> assertThat(endpoints).allSatisfy(endpoint -> {
            assertThat(endpoint).isCompleted();
            String report = operator.get().uri(endpoint.join()).retrieve().body(String.class);
            assertThat(JsonPath.<Integer>read(report, "$.maxConcurrent")).isEqualTo(limit);
        }));
    }

    private void assertHolds(int limit, Stock stock) {
        assertShown(limit);
        // The calls that were admitted under the limit before.
        awaitRequests(2 * CONFIGURED, stock);
        stock.mostInProgress.set(0);
        awaitRequests(3 * CONFIGURED, stock);
        patiently(() -> assertThat(stock.mostInProgress).hasValueGreaterThanOrEqualTo(limit));
        assertThat(stock.mostInProgress).hasValue(limit);
    }

    private static void awaitRequests(int more, Stock stock) {
        int wanted = stock.requests.size() + more;
        patiently(() -> assertThat(stock.requests.size()).isGreaterThanOrEqualTo(wanted));
    }

    private static void patiently(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(3)).untilAsserted(assertion);
    }
}
