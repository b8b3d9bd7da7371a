package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.PATIENCE;
import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.redis.Fixtures.LONG_LEASE;
import static io.github.concurrencylimiter.redis.Fixtures.assertIdle;
import static io.github.concurrencylimiter.redis.Fixtures.connect;
import static io.github.concurrencylimiter.redis.Fixtures.digestOf;
import static io.github.concurrencylimiter.redis.Fixtures.patient;
import static io.github.concurrencylimiter.redis.Fixtures.refusalBy;
import static io.github.concurrencylimiter.redis.Fixtures.shared;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.fixtures.CapturedLog;
import io.github.concurrencylimiter.fixtures.DelayingProxy;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.lettuce.core.RedisClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What one JVM does, step by step, when Redis or the way to it fails. */
@NeedsRedis
class OutageTest {

    private static final String LEASES = "concurrency-limiter:v1:{partner}:leases";

    private RedisServer server;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        server = new RedisServer(directory).start();
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void outageAdmitsItsAllowanceAndRejectsTheRest() throws IOException {
        server.close();
        try (RedisPermits redis = connect(server.url())) {
            ConcurrencyLimiter limiter = ConcurrencyLimiter.builder("partner")
                    .maxConcurrent(5)
                    .maxConcurrentPerKey(1)
                    .queueSize(5)
                    .permitStore(redis.storeFor("partner", 2))
                    .build();
            Permit first = limiter.acquire();
            limiter.run(() -> {
                assertThat(limiter.tryAcquire()).isEmpty();
                assertThat(refusalBy(limiter.forKey("nested"))).isNull();
            });
            Permit second = limiter.acquire();
            assertThat(refusalBy(limiter)).isEqualTo(Reason.UNAVAILABLE);
            assertThat(redis.isReachable()).isFalse();

            server.start();
            eventually(() -> assertThat(redis.isReachable()).isTrue());
            first.close();
            second.close();
            assertIdle(limiter, server);
        }
    }

    @Test
    void allowanceOfAnOutageIsInPermitsAndObserveOnlyRejectsNothing() {
        server.close();
        try (RedisPermits redis = connect(server.url())) {
            ConcurrencyLimiter limiter =
                    shared(redis.storeFor("partner", 3), "partner", 10).build();
            try (Permit held = limiter.withWeight(2).acquire()) {
                assertThat(refusalBy(limiter.withWeight(2))).isEqualTo(Reason.UNAVAILABLE);
                limiter.setObserveOnly(true);
                assertThat(refusalBy(limiter.withWeight(2))).isNull();
                assertThat(limiter.stats().wouldReject()).isOne();
                limiter.setObserveOnly(false);
            }
            assertThat(refusalBy(limiter.withWeight(10))).isNull();
        }
    }

    @Test
    void waitersOfManyFullKeysAllHearOfAnOutage() {
        int tooManyToPoll = 2_000;
        try (RedisPermits there = connect(server.url());
                RedisPermits here = RedisPermits.builder(server.url())
                        .timeout(Duration.ofSeconds(2))
                        .build()) {
            ConcurrencyLimiter holder = keyed(there, tooManyToPoll);
            ConcurrencyLimiter limiter = keyed(here, tooManyToPoll);
            acquireUnderEachKey(holder, tooManyToPoll);
            eventually(() -> assertThat(holder.stats().running()).isEqualTo(tooManyToPoll));
            acquireUnderEachKey(limiter, tooManyToPoll);
            eventually(() -> assertThat(limiter.stats().waiting()).isEqualTo(tooManyToPoll));

            server.close();

            eventually(() ->
                    assertThat(limiter.stats().rejected(Reason.UNAVAILABLE)).isEqualTo(tooManyToPoll));
        }
    }

    private static ConcurrencyLimiter keyed(RedisPermits redis, int keys) {
        return shared(redis, "partner", 2 * keys)
                .maxConcurrentPerKey(1)
                .queueSize(keys)
                .queueTimeout(Duration.ofHours(1))
                .build();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The stats tell how the calls fare.
    private static void acquireUnderEachKey(Limiter limiter, int keys) {
        IntStream.range(0, keys).forEach(key -> limiter.forKey(key).acquireAsync());
    }

    @Test
    void renewalThatFailsIsRepeatedThoughOtherCommandsSucceed() {
        String sharesLeases = "concurrency-limiter:v1:{partner}:key:" + digestOf("acme") + ":leases";
        try (RedisPermits redis = connect(server.url())) {
            RedisPermitStore store = (RedisPermitStore) redis.storeFor("partner");
            ConcurrencyLimiter limiter =
                    shared(store, "partner", 1).maxConcurrentPerKey(1).build();
            Permit held = limiter.forKey("acme").acquire();
            server.ok("SET " + sharesLeases + " of-the-wrong-type");
            store.renew().join();

            server.cli("DEL " + sharesLeases);

            eventually(() -> assertThat(server.members(sharesLeases)).hasSize(1));
            held.close();
            assertIdle(limiter, server);
        }
    }

    @Test
    void leasesThatARestartLostAreCountedLoggedAndPutBack() throws IOException {
        int many = 1_200;
        try (CapturedLog log = new CapturedLog();
                RedisPermits redis = connect(server.url())) {
            ConcurrencyLimiter limiter = shared(redis, "forgotten", many).build();
            List<Permit> running = Stream.generate(limiter::acquire).limit(many).toList();

            server.close();
            server.start();

            eventually(() -> assertThat(redis.lostLeases("forgotten")).isEqualTo(many));
            assertThat(server.members("concurrency-limiter:v1:{forgotten}:leases"))
                    .hasSize(many);
            eventually(() -> assertThat(log.text()).containsPattern("Limiter 'forgotten' lost \\d+ leases"));
            running.forEach(Permit::close);
            assertIdle(limiter, server);
            assertThat(redis.lostLeases("forgotten")).isEqualTo(many);
        }
    }

    @Test
    void leaseThatIsMissedOnlyAtItsReleaseIsCountedToo() {
        try (RedisPermits redis = connect(server.url())) {
            ConcurrencyLimiter limiter = shared(redis, "partner", 1).build();
            limiter.run(() -> server.ok("FLUSHALL"));
            eventually(() -> assertThat(redis.lostLeases("partner")).isOne());
            assertIdle(limiter, server);
        }
    }

    @Test
    void claimWhoseReplyIsLostIsReleasedWhateverTheClientsOwnTimeout() throws IOException {
        try (DelayingProxy proxy = new DelayingProxy(server, Duration.ofMillis(1));
                RedisClient client = RedisClient.create(proxy.url() + "?timeout=1h");
                RedisPermits redis = RedisPermits.builder(client)
                        .lease(LONG_LEASE)
                        .timeout(Duration.ofSeconds(1))
                        .build()) {
            ConcurrencyLimiter limiter = shared(redis, "partner", 1).build();
            eventually(() -> assertThat(redis.isReachable()).isTrue());
            proxy.dropReplies();

            assertThat(refusalBy(limiter)).isEqualTo(Reason.UNAVAILABLE);

            assertThat(server.cli("INFO commandstats")).anyMatch(line -> line.startsWith("cmdstat_zadd:calls=1,"));
            eventually(() -> assertThat(redis.isReachable()).isTrue());
            assertIdle(limiter, server);
        }
    }

    @Test
    void claimThatLettuceReplaysIsGrantedOnce() throws IOException {
        try (DelayingProxy proxy = new DelayingProxy(server, Duration.ofMillis(1));
                RedisClient client = RedisClient.create(proxy.url());
                RedisPermits redis = patient(RedisPermits.builder(client)).build()) {
            ConcurrencyLimiter limiter = shared(redis, "partner", 1).build();
            proxy.dropReplies();
            CompletableFuture<Permit> claimed = limiter.acquireAsync();
            eventually(() -> assertThat(server.members(LEASES)).hasSize(1));

            proxy.hangUp();

            assertThat(claimed).succeedsWithin(PATIENCE);
            assertThat(server.members(LEASES)).hasSize(1);
            eventually(() -> assertThat(redis.isReachable()).isTrue());
            claimed.join().close();
            assertIdle(limiter, server);
        }
    }

    @Test
    void usersClientBuffersNothingWhileDisconnectedAndOutlivesUs() throws IOException {
        try (RedisClient client = RedisClient.create(server.url())) {
            try (RedisPermits redis = patient(RedisPermits.builder(client)).build()) {
                ConcurrencyLimiter limiter = shared(redis, "partner", 1).build();
                server.close();
                eventually(() -> assertThat(redis.isReachable()).isFalse());

                assertThat(limiter.acquireAsync())
                        .failsWithin(PATIENCE)
                        .withThrowableThat()
                        .withMessageContaining("cannot reach");

                server.start();
                eventually(() -> assertThat(redis.isReachable()).isTrue());
                assertIdle(limiter, server);
            }
            eventually(() -> assertThat(server.cli("CLIENT LIST")).hasSize(1));
            assertThat(client.connect().sync().ping()).isEqualTo("PONG");
        }
    }

    @Test
    void renewalsThatRaceReleasesLeaveNoLeaseBehindAndCountNoneAsLost() {
        try (RedisPermits redis = connect(server.url())) {
            RedisPermitStore store = (RedisPermitStore) redis.storeFor("partner");
            ConcurrencyLimiter limiter = shared(store, "partner", 1_000).build();
            for (int round = 0; round < 30; round++) {
                List<Permit> running =
                        Stream.generate(limiter::acquire).limit(20).toList();
                CompletableFuture<?> releases =
                        CompletableFuture.runAsync(() -> running.forEach(Permit::close), Fixtures::daemon);
                while (!releases.isDone()) {
                    store.renew().join();
                }
            }
            server.awaitEmpty();
            assertThat(redis.lostLeases("partner")).isZero();
        }
    }
}
