package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.redis.Fixtures.assertIdle;
import static io.github.concurrencylimiter.redis.Fixtures.connect;
import static io.github.concurrencylimiter.redis.Fixtures.patient;
import static io.github.concurrencylimiter.redis.Fixtures.refusalBy;
import static io.github.concurrencylimiter.redis.Fixtures.shared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.fixtures.CapturedLog;
import io.github.concurrencylimiter.fixtures.DelayingProxy;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.spi.Claim;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Redis that may drop leases when it is full. */
@NeedsRedis
class EvictionTest {

    private RedisServer server;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        server = new RedisServer(directory, "--maxmemory", "100mb", "--maxmemory-policy", "volatile-lru").start();
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"maxmemory 0", "maxmemory-policy noeviction"})
    void isRefusedByItsPolicyUntilItCannotEvict(String remedy) {
        try (RedisPermits redis = connect(server.url())) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> redis.storeFor("partner"))
                    .withMessageContainingAll("'partner'", "volatile-lru", "noeviction", "allowEviction");

            server.ok("CONFIG SET " + remedy);

            assertIdle(shared(redis, "partner", 1).build(), server);
        }
    }

    @Test
    void isUsedIfThatIsAllowed() {
        try (RedisPermits redis =
                patient(RedisPermits.builder(server.url())).allowEviction(true).build()) {
            assertIdle(shared(redis, "partner", 1).build(), server);
        }
    }

    @Test
    void isUsedIfItMayNotBeAsked() {
        server.ok("ACL SETUSER app on >pw ~* &* +@all -info");
        try (RedisPermits redis = connect("redis://app:pw@127.0.0.1:" + server.port())) {
            assertIdle(shared(redis, "partner", 1).build(), server);
        }
    }

    @Test
    void thatWasDownAtTheStartAdmitsNothing() throws IOException {
        server.close();
        try (RedisPermits redis = connect(server.url())) {
            ConcurrencyLimiter limiter = shared(redis, "partner", 1).build();

            server.start();

            eventually(() -> assertThat(server.cli("INFO errorstats")).anyMatch(line -> line.contains("EVICTS")));
            assertThat(refusalBy(limiter)).isEqualTo(Reason.UNAVAILABLE);
        }
    }

    @Test
    void staysRefusedThoughABatchThatDidNotAskSucceedsAfterTheOneThatDid() throws IOException {
        server.ok("CONFIG SET maxmemory-policy noeviction");
        try (DelayingProxy network = new DelayingProxy(server, Duration.ofMillis(200));
                RedisPermits redis = connect(network.url())) {
            RedisPermitStore store = (RedisPermitStore) redis.storeFor("partner");
            server.ok("CONFIG SET maxmemory-policy allkeys-lfu");

            store.onLimitStored();
            claim(store).join();

            List<CompletableFuture<Claim>> overlapping = List.of(claim(store), claim(store));
            assertThat(overlapping).map(claim -> claim.join().status()).containsOnly(Claim.Status.UNAVAILABLE);
        }
    }

    private static CompletableFuture<Claim> claim(RedisPermitStore store) {
        return store.claim(new Request(10, null, 1, false, false)).toCompletableFuture();
    }

    @Test
    void thatBeginsToEvictWhileCallsComeCountsAsDownAndTheLogSaysWhy() {
        server.ok("CONFIG SET maxmemory-policy noeviction");
        try (CapturedLog log = new CapturedLog();
                RedisPermits redis = RedisPermits.builder(server.url())
                        .lease(Duration.ofSeconds(3))
                        .timeout(Duration.ofMillis(1_500))
                        .build()) {
            ConcurrencyLimiter limiter = shared(redis, "evicted", 1).build();

            server.ok("CONFIG SET maxmemory-policy allkeys-lfu");

            eventually(() -> assertThat(refusalBy(limiter)).isEqualTo(Reason.UNAVAILABLE));
            assertThat(refusalBy(limiter)).isEqualTo(Reason.UNAVAILABLE);
            assertThat(redis.isReachable("evicted")).isFalse();
            assertThat(log.text()).containsPattern("'evicted' cannot use Redis.*allkeys-lfu");
            server.ok("CONFIG SET maxmemory-policy noeviction");
            eventually(() -> assertThat(refusalBy(limiter)).isNull());
            assertIdle(limiter, server);
        }
    }
}
