package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.PATIENCE;
import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.redis.Fixtures.connect;
import static io.github.concurrencylimiter.redis.Fixtures.digestOf;
import static io.github.concurrencylimiter.redis.Fixtures.shared;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.fixtures.DelayingProxy;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Many calls at once across a slow network. These tests count commands; ClusterReport measures the time. */
@NeedsRedis
class NetworkTest {

    private static final String STEM = "concurrency-limiter:v1:{partner}:";

    private RedisServer server;
    private DelayingProxy network;
    private RedisPermits redis;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        server = new RedisServer(directory).start();
        network = new DelayingProxy(server, Duration.ofMillis(20));
        redis = connect(network.url());
    }

    @AfterEach
    void nothingLeaked() throws IOException {
        try (RedisServer stopped = server;
                DelayingProxy cut = network;
                RedisPermits closed = redis) {
            stopped.awaitEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void queueIsServedWithFarFewerCommandsThanCalls(boolean eachWithAKeyOfItsOwn) {
        ConcurrencyLimiter limiter = shared(redis, "partner", 200)
                .maxConcurrentPerKey(1)
                .queueSize(200)
                .queueTimeout(Duration.ofHours(1))
                .build();
        limiter.setMaxConcurrent(0);
        List<CompletableFuture<Permit>> calls =
                acquire(200, key -> eachWithAKeyOfItsOwn ? limiter.forKey(key) : limiter);

        limiter.setMaxConcurrent(200);

        List<Permit> permits = admitted(calls);
        long scriptsRun = server.scriptsRun();
        permits.forEach(Permit::close);
        assertThat(scriptsRun).isLessThan(50);
    }

    @Test
    void burstWaitsInThisJvmWhereNoTimeoutRunsUntilRedisHasAnsweredWhatWasSent() throws IOException {
        ConcurrencyLimiter limiter = shared(redis, "partner", 100_000).build();
        long scriptsBefore = server.scriptsRun();
        server.signal("STOP");
        List<CompletableFuture<Permit>> calls = acquire(5_000, unused -> limiter);
        server.signal("CONT");

        List<Permit> permits = admitted(calls);
        long scriptsRun = server.scriptsRun() - scriptsBefore;
        permits.forEach(Permit::close);
        // The first 8 go at once and alone. All others have waited, and so go 50 at a time.
        assertThat(scriptsRun).isEqualTo(8 + 100);
    }

    @Test
    void jvmThatWasRefusedGetsAllThePermitsThatAnotherFreesAtOnce() {
        try (RedisPermits there = connect(network.url())) {
            ConcurrencyLimiter holder = shared(there, "partner", 200).build();
            List<Permit> held = admitted(acquire(200, unused -> holder));
            ConcurrencyLimiter limiter = shared(redis, "partner", 200)
                    .queueSize(200)
                    .queueTimeout(Duration.ofHours(1))
                    .build();
            List<CompletableFuture<Permit>> calls = acquire(200, unused -> limiter);
            eventually(() -> assertThat(limiter.stats().waiting()).isEqualTo(200));
            long scriptsBefore = server.scriptsRun();

            held.forEach(Permit::close);

            List<Permit> permits = admitted(calls);
            long scriptsRun = server.scriptsRun() - scriptsBefore;
            permits.forEach(Permit::close);
            assertThat(scriptsRun).isLessThan(100);
        }
    }

    @Test
    void manyLeasesAreRenewedOneBatchAfterAnother() throws IOException {
        RedisPermitStore store = (RedisPermitStore) redis.storeFor("partner");
        ConcurrencyLimiter limiter = shared(store, "partner", 2_000).build();
        List<Permit> held = admitted(acquire(1_200, unused -> limiter));
        server.cli("DEL " + STEM + "leases");
        network.dropReplies();

        CompletableFuture<?> renewal = store.renew();

        // This reaches Redis behind all that the renewal has sent.
        CompletableFuture<Permit> marker = limiter.acquireAsync();
        eventually(() -> assertThat(server.members(STEM + "leases")).anyMatch(id -> id.endsWith(":1201")));
        assertThat(server.cli("ZCARD " + STEM + "leases")).containsExactly("501");
        assertThat(List.of(renewal, marker)).noneMatch(CompletableFuture::isDone);
        network.hangUp();
        eventually(() -> assertThat(server.members(STEM + "leases")).hasSize(1_200));
        held.forEach(Permit::close);
    }

    @Test
    void placeOfTheLastKeyOfABurstLastsUntilThatKeyIsPolled() throws IOException {
        ConcurrencyLimiter limiter = shared(redis, "partner", 100_000)
                .maxConcurrentPerKey(1)
                .queueSize(1)
                .queueTimeout(Duration.ofHours(1))
                .build();
        server.cli("ZADD " + STEM + "key:" + digestOf("last") + ":leases 99999999999999 other:1");
        server.signal("STOP");
        List<CompletableFuture<Permit>> burst = acquire(5_000, limiter::forKey);
        CompletableFuture<Permit> last = limiter.forKey("last").acquireAsync();
        server.signal("CONT");
        eventually(() -> assertThat(limiter.stats().waiting()).isOne());

        long placeMillis = Long.parseLong(
                server.cli("PTTL " + STEM + "key:" + digestOf("last") + ":line").get(0));

        last.cancel(false);
        admitted(burst).forEach(Permit::close);
        server.cli("DEL " + STEM + "key:" + digestOf("last") + ":leases");
        // With few keys it would be the timeout and a second. Polling 5,000 takes five seconds.
        assertThat(placeMillis).isGreaterThan(62_000);
    }

    private static List<CompletableFuture<Permit>> acquire(int calls, IntFunction<Limiter> view) {
        return IntStream.range(0, calls)
                .mapToObj(view)
                .map(Limiter::acquireAsync)
                .toList();
    }

    private static List<Permit> admitted(List<CompletableFuture<Permit>> calls) {
        assertThat(CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new)))
                .succeedsWithin(PATIENCE);
        return calls.stream().map(CompletableFuture::join).toList();
    }
}
