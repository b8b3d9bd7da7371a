package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.PATIENCE;
import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.redis.Fixtures.LONG_LEASE;
import static io.github.concurrencylimiter.redis.Fixtures.connect;
import static io.github.concurrencylimiter.redis.Fixtures.refusalBy;
import static io.github.concurrencylimiter.redis.Fixtures.shared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.fixtures.DelayingProxy;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One change of the limit for all JVMs. No probe falls due during these tests, so a change spreads by itself. */
@NeedsRedis
class StoredLimitTest {

    private static final String KEY = "concurrency-limiter:v1:{partner}:limit";

    private RedisServer server;
    private RedisPermits here;
    private RedisPermits there;
    private ConcurrencyLimiter limiter;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        server = new RedisServer(directory).start();
        here = connect(server.url());
        there = connect(server.url());
        limiter = shared(here, "partner", 10).build();
        eventually(() -> assertThat(server.cli("PUBSUB NUMSUB concurrency-limiter:v1:limit"))
                .endsWith("2"));
    }

    @AfterEach
    void stop() {
        here.close();
        there.close();
        server.close();
    }

    private static void awaitLimit(ConcurrencyLimiter limiter, int limit) {
        eventually(() -> assertThat(limiter.stats().limit()).isEqualTo(limit));
    }

    private long millisToLive() {
        return Long.parseLong(server.cli("PTTL " + KEY).get(0));
    }

    @Test
    void reachesAJvmThatAsksNothingAndEndsWithTheConfiguredNumber() {
        ConcurrencyLimiter other = shared(there, "partner", 10).queueSize(1).build();

        limiter.setClusterMaxConcurrent(0);

        assertThat(limiter.stats().limit()).isZero();
        assertThat(limiter.stats().maxConcurrent()).isEqualTo(10);
        assertThat(server.members(KEY)).containsExactly("10:0");
        awaitLimit(other, 0);
        CompletableFuture<Permit> waiting = other.acquireAsync();
        assertThat(other.stats().waiting()).isOne();

        limiter.setClusterMaxConcurrent(10);

        assertThat(waiting).succeedsWithin(PATIENCE);
        assertThat(other.stats().limit()).isEqualTo(10);
        waiting.join().close();
    }

    @Test
    void jvmThatCannotSubscribeAdmitsNoCallBeyondIt() {
        server.ok("ACL SETUSER deaf on >pw ~* resetchannels +@all");
        try (RedisPermits deaf = connect("redis://deaf:pw@127.0.0.1:" + server.port())) {
            ConcurrencyLimiter other = shared(deaf, "partner", 10).build();
            limiter.setClusterMaxConcurrent(1);

            try (Permit held = limiter.acquire()) {
                assertThat(other.stats().limit()).isEqualTo(10);
                assertThat(refusalBy(other)).isEqualTo(Reason.FULL);
                assertThat(other.stats().limit()).isOne();
            }
        }
    }

    @Test
    void livesOnlyWhileAJvmFollowsItAndAnotherConfiguredNumberPassesItOver() {
        limiter.setClusterMaxConcurrent(2);
        ConcurrencyLimiter deployed = shared(there, "partner", 20).build();
        assertThat(deployed.stats().limit()).isEqualTo(20);
        assertThat(millisToLive()).isBetween(19 * LONG_LEASE.toMillis(), 20 * LONG_LEASE.toMillis());
        server.cli("PEXPIRE " + KEY + " 600000");
        limiter.run(() -> {});
        assertThat(millisToLive()).isGreaterThan(19 * LONG_LEASE.toMillis());

        here.close();
        server.cli("PEXPIRE " + KEY + " 600000");
        deployed.run(() -> {});
        assertThat(millisToLive()).isLessThanOrEqualTo(600_000);

        server.cli("DEL " + KEY);
        deployed.run(() -> {});
        deployed.setMaxConcurrent(10);
        assertThat(deployed.stats().limit()).isEqualTo(10);
        server.awaitEmpty();
    }

    @Test
    void newConfiguredNumberEndsItOnThisJvm() {
        limiter.setClusterMaxConcurrent(2);

        limiter.setQueueSize(3);
        assertThat(limiter.stats().limit()).isEqualTo(2);
        limiter.setMaxConcurrent(20);
        assertThat(limiter.stats().limit()).isEqualTo(20);
    }

    @Test
    void removalIsNotUndoneByAJvmThatMissedItEvenAfterALoss() {
        server.ok("ACL SETUSER deaf on >pw ~* resetchannels +@all");
        limiter.setClusterMaxConcurrent(2);
        try (RedisPermits deaf = connect("redis://deaf:pw@127.0.0.1:" + server.port())) {
            ConcurrencyLimiter other = shared(deaf, "partner", 10).build();
            assertThat(other.stats().limit()).isEqualTo(2);
            limiter.setClusterMaxConcurrent(10);
            server.ok("FLUSHALL");

            other.run(() -> {});
            limiter.run(() -> {});
            other.run(() -> {});

            assertThat(limiter.stats().limit()).isEqualTo(10);
            assertThat(other.stats().limit()).isEqualTo(10);
        }
    }

    @Test
    void isRefusedWithItsCauseWhileRedisIsDownOrReadOnly() {
        server.ok("REPLICAOF 127.0.0.1 " + server.port());
        assertThatIllegalStateException()
                .isThrownBy(() -> limiter.setClusterMaxConcurrent(2))
                .withMessageContainingAll("'partner' keeps its limit", "READONLY");
        server.close();

        assertThatIllegalStateException()
                .isThrownBy(() -> limiter.setClusterMaxConcurrent(2))
                .withMessageContaining("Redis cannot be used");
        assertThat(limiter.stats().limit()).isEqualTo(10);
    }

    @Test
    void thatWasRefusedIsTakenBackIfRedisHasStoredItAllTheSame() throws IOException {
        limiter.setClusterMaxConcurrent(5);
        try (DelayingProxy network = new DelayingProxy(server, Duration.ofMillis(2));
                RedisPermits far = connect(network.url())) {
            ConcurrencyLimiter unlucky = shared(far, "partner", 10).build();
            network.dropRepliesFrom("10:2");
            CompletableFuture<?> change =
                    CompletableFuture.runAsync(() -> unlucky.setClusterMaxConcurrent(2), Fixtures::daemon);
            eventually(() -> assertThat(server.members(KEY)).containsExactly("10:2"));

            network.hangUp();

            assertThat(change).failsWithin(PATIENCE).withThrowableThat().withMessageContaining("keeps its limit");
            assertThat(unlucky.stats().limit()).isEqualTo(5);
            eventually(() -> assertThat(server.members(KEY)).containsExactly("10:5"));
            awaitLimit(limiter, 5);
        }
    }

    @Test
    void isCheckedLikeAnyOtherLimitAndNeedsAStore() {
        ConcurrencyLimiter reserving =
                shared(there, "partner", 10).reserve(Priority.HIGH, 2).build();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> reserving.setClusterMaxConcurrent(2))
                .withMessageContaining("above the reserves");
        assertThatIllegalArgumentException().isThrownBy(() -> limiter.setClusterMaxConcurrent(-1));
        assertThatIllegalStateException()
                .isThrownBy(() -> ConcurrencyLimiter.builder("local")
                        .maxConcurrent(1)
                        .build()
                        .setClusterMaxConcurrent(2))
                .withMessageContaining("not shared");
        assertThat(server.keys()).isEmpty();
    }
}
