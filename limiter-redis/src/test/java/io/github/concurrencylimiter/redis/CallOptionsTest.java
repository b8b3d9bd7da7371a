package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.PATIENCE;
import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.redis.Fixtures.connect;
import static io.github.concurrencylimiter.redis.Fixtures.refusalBy;
import static io.github.concurrencylimiter.redis.Fixtures.shared;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.fixtures.DelayingProxy;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Priorities, weights, shares and observe-only, under a limit that two JVMs share across a network. */
@NeedsRedis
class CallOptionsTest {

    private RedisServer server;
    private DelayingProxy network;
    private RedisPermits here;
    private RedisPermits there;

    @BeforeEach
    void connectTwice(@TempDir Path directory) throws IOException {
        server = new RedisServer(directory).start();
        network = new DelayingProxy(server, Duration.ofMillis(5));
        here = connect(network.url());
        there = connect(network.url());
    }

    @AfterEach
    void nothingLeaked() throws IOException {
        try (RedisServer stopped = server;
                DelayingProxy cut = network;
                RedisPermits one = here;
                RedisPermits other = there) {
            stopped.awaitEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void prioritiesOrderAJvmsOwnQueue(boolean eachWithAKeyOfItsOwn) {
        Permit elsewhere = shared(there, "partner", 1).build().acquire();
        ConcurrencyLimiter limiter = shared(here, "partner", 1)
                .maxConcurrentPerKey(1)
                .queueSize(5)
                .queueTimeout(Duration.ofHours(1))
                .build();
        List<String> served = new CopyOnWriteArrayList<>();
        CompletableFuture<?>[] calls = Stream.of("LOW 1", "NORMAL 1", "HIGH 1", "LOW 2", "HIGH 2")
                .map(name -> {
                    Limiter view = limiter.withPriority(Priority.valueOf(name.substring(0, name.indexOf(' '))));
                    return (eachWithAKeyOfItsOwn ? view.forKey(name) : view)
                            .callAsync(() -> CompletableFuture.completedFuture(served.add(name)));
                })
                .toArray(CompletableFuture<?>[]::new);
        eventually(() -> assertThat(limiter.stats().waiting()).isEqualTo(5));

        elsewhere.close();

        assertThat(CompletableFuture.allOf(calls)).succeedsWithin(PATIENCE);
        assertThat(served).containsExactly("HIGH 1", "HIGH 2", "NORMAL 1", "LOW 1", "LOW 2");
    }

    @Test
    void keysOwnShareHoldsAcrossJvms() {
        ConcurrencyLimiter one = withPlans(here);
        ConcurrencyLimiter other = withPlans(there);

        List<Permit> held = Stream.of(one.forKey("gold"), other.forKey("gold"), one.forKey("gold"), one.forKey("free"))
                .map(Limiter::acquire)
                .toList();

        assertThat(Stream.of(one, other))
                .allSatisfy(jvm -> assertThat(List.of("gold", "free", "banned"))
                        .map(key -> refusalBy(jvm.forKey(key)))
                        .containsOnly(Reason.KEY_FULL));
        held.get(0).close();
        eventually(() -> assertThat(refusalBy(other.forKey("gold"))).isNull());
        held.forEach(Permit::close);
    }

    @Test
    void weightCountsInTheLimitAndTheShareAndAllOfItIsPutBackAfterALoss() {
        RedisPermitStore store = (RedisPermitStore) here.storeFor("partner");
        ConcurrencyLimiter one =
                shared(store, "partner", 6).maxConcurrentPerKey(4).build();
        ConcurrencyLimiter other =
                shared(there, "partner", 6).maxConcurrentPerKey(4).build();

        try (Permit heavy = one.forKey("acme").withWeight(3).acquire()) {
            server.ok("FLUSHALL");
            store.renew().join();

            assertThat(here.lostLeases("partner")).isOne();
            assertThat(refusalBy(other.forKey("acme").withWeight(2))).isEqualTo(Reason.KEY_FULL);
            assertThat(refusalBy(other.withWeight(4))).isEqualTo(Reason.FULL);
            assertThat(refusalBy(other.withWeight(3))).isNull();
        }
        server.awaitEmpty();
        other.withWeight(100)
                .run(() -> assertThat(other.stats().clusterRunning()).hasValue(6));
    }

    @Test
    void nestedCallThatIsHeavierTakesTheDifferenceFromRedis() {
        ConcurrencyLimiter limiter = shared(here, "partner", 6).build();
        ConcurrencyLimiter other = shared(there, "partner", 6).build();

        limiter.run(() -> limiter.withWeight(4).run(() -> {
            assertThat(refusalBy(other.withWeight(3))).isEqualTo(Reason.FULL);
            assertThat(refusalBy(other.withWeight(2))).isNull();
        }));
    }

    @Test
    void observeOnlyAdmitsEveryCallAndCountsWhatTheSharedLimitWouldReject() {
        Permit elsewhere = shared(there, "partner", 2).build().acquire();
        ConcurrencyLimiter limiter =
                shared(here, "partner", 2).queueSize(1).observeOnly(true).build();
        IntStream.range(0, 20).forEach(unused -> limiter.run(() -> {}));
        assertThat(limiter.stats().wouldReject()).isZero();

        // One fits, one would wait, and two would be rejected.
        List<Permit> held = Stream.generate(limiter::acquire).limit(4).toList();

        assertThat(limiter.stats().running()).isEqualTo(4);
        assertThat(limiter.stats().wouldReject()).isEqualTo(2);
        assertThat(server.keys()).containsExactly("concurrency-limiter:v1:{partner}:leases");
        held.get(1).close();
        limiter.run(() -> {});
        assertThat(limiter.stats().wouldReject()).isEqualTo(2);
        limiter.setObserveOnly(false);
        assertThat(limiter.tryAcquire()).isEmpty();
        held.forEach(Permit::close);
        elsewhere.close();
        Fixtures.assertIdle(limiter, server);
    }

    @Test
    void observeOnlyAdmitsThoseWhoWaitedAndCountsAFullShare() {
        Permit elsewhere = withPlans(there).forKey("free").acquire();
        ConcurrencyLimiter limiter = withPlans(here);
        limiter.setQueueSize(5);
        CompletableFuture<Permit> waiting = limiter.forKey("free").acquireAsync();
        eventually(() -> assertThat(limiter.stats().waiting()).isOne());

        limiter.setObserveOnly(true);

        assertThat(waiting).succeedsWithin(PATIENCE);
        eventually(() -> assertThat(server.keys()).noneMatch(key -> key.contains("line")));
        // The key's queue has one place.
        List<Permit> held = Stream.of("free", "free", "banned", "gold")
                .map(key -> limiter.forKey(key).acquire())
                .toList();
        assertThat(limiter.stats().wouldReject()).isEqualTo(2);
        held.forEach(Permit::close);
        waiting.join().close();
        elsewhere.close();
    }

    private static ConcurrencyLimiter withPlans(RedisPermits redis) {
        return shared(redis, "partner", 10)
                .maxConcurrentPerKey(1)
                .keyShare(key -> switch (key.toString()) {
                    case "gold" -> 3;
                    case "banned" -> 0;
                    default -> null;
                })
                .build();
    }
}
