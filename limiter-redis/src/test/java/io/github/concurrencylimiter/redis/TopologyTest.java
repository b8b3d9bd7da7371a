package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.redis.Deployments.idOf;
import static io.github.concurrencylimiter.redis.Fixtures.refusalBy;
import static io.github.concurrencylimiter.redis.Fixtures.shared;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.fixtures.CapturedLog;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.redis.Deployments.Monitored;
import io.lettuce.core.RedisClient;
import io.lettuce.core.cluster.RedisClusterClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user's client, with Lettuce's default timeout of a minute, on a deployment that changes under it. */
@NeedsRedis
@Tag("slow")
class TopologyTest {

    private Deployments deployments;

    @BeforeEach
    void prepare(@TempDir Path directory) {
        deployments = new Deployments(directory);
    }

    @AfterEach
    void stop() {
        deployments.close();
    }

    @Test
    void frozenPrimaryIsLeftSoonAfterSentinelReplacesIt() throws IOException {
        Monitored monitored = deployments.sentinel();
        try (RedisClient client = RedisClient.create(monitored.url());
                RedisPermits redis = RedisPermits.builder(client).build()) {
            ConcurrencyLimiter limiter = shared(redis, "partner", 2).build();
            eventually(() -> assertThat(refusalBy(limiter)).isNull());

            freeze(monitored.primary(), limiter);
            monitored.sentinel().ok("SENTINEL SET main down-after-milliseconds 1000");

            assertBackAfterPromotion(monitored.replica(), limiter);
        }
    }

    @Test
    void frozenPrimaryIsLeftSoonAfterTheClusterReplacesIt() throws IOException {
        List<RedisServer> nodes = deployments.cluster();
        nodes.forEach(node -> node.ok("ACL SETUSER app on >pw ~* &* +@all"));
        try (RedisClusterClient client = RedisClusterClient.create(
                        "redis://app:pw@127.0.0.1:" + nodes.get(0).port());
                RedisPermits redis = RedisPermits.builder(client).build()) {
            ConcurrencyLimiter limiter = shared(redis, "partner", 2).build();
            RedisServer primary = ownerOf(limiter, nodes);
            assertThat(primary.cli("CLIENT LIST"))
                    .filteredOn(connection -> connection.contains("cmd=eval"))
                    .isNotEmpty()
                    .allMatch(connection -> connection.contains("user=app"));
            Deployments.replicate(nodes.get(3), primary);

            freeze(primary, limiter);
            nodes.get(3).ok("CLUSTER FAILOVER TAKEOVER");

            assertBackAfterPromotion(nodes.get(3), limiter);
        }
    }

    @Test
    void answersOfOneNodeGiveAFrozenOneNoMoreTime() throws IOException {
        List<RedisServer> nodes = deployments.cluster();
        try (RedisClusterClient client = RedisClusterClient.create(nodes.get(0).url());
                RedisPermits redis = RedisPermits.builder(client)
                        .lease(Fixtures.LONG_LEASE)
                        .timeout(Duration.ofSeconds(1))
                        .build()) {
            // These names fall into the first and the last third of the slots.
            ConcurrencyLimiter frozen = shared(redis, "b", 1).build();
            ConcurrencyLimiter busy = shared(redis, "a", 1).build();
            RedisServer owner = ownerOf(frozen, nodes);
            nodes.forEach(RedisServer::awaitEmpty);
            assertThat(ownerOf(busy, nodes)).isNotSameAs(owner);
            owner.signal("STOP");

            CompletableFuture<Permit> unanswered = frozen.acquireAsync();

            eventually(() -> {
                refusalBy(busy);
                assertThat(unanswered).isCompletedExceptionally();
            });
            assertThat(redis.isReachable("b")).isFalse();
            assertThat(redis.isReachable("a")).isTrue();
            owner.signal("CONT");
        }
    }

    @Test
    void migratingSlotCountsAsUnreachableAndIsLoggedOnce() throws IOException {
        List<RedisServer> nodes = deployments.cluster();
        try (CapturedLog log = new CapturedLog();
                RedisClusterClient client =
                        RedisClusterClient.create(nodes.get(0).url());
                RedisPermits redis = RedisPermits.builder(client).build()) {
            ConcurrencyLimiter limiter = shared(redis, "moving", 2).build();
            RedisServer source = ownerOf(limiter, nodes);
            Permit running = limiter.acquire();
            String slot =
                    "CLUSTER SETSLOT " + source.cli("CLUSTER KEYSLOT moving").get(0);
            int loggedBefore = log.lines().size();
            nodes.get(3).ok(slot + " IMPORTING " + idOf(source));
            source.ok(slot + " MIGRATING " + idOf(nodes.get(3)));

            assertThat(refusalBy(limiter)).isEqualTo(Reason.UNAVAILABLE);
            throughout(
                    Duration.ofSeconds(2), () -> assertThat(redis.isReachable()).isFalse());
            assertThat(refusalBy(limiter)).isEqualTo(Reason.UNAVAILABLE);

            source.ok(slot + " STABLE");
            eventually(() -> assertThat(refusalBy(limiter)).isNull());
            assertThat(log.lines().stream().skip(loggedBefore).filter(line -> line.contains("'moving'")))
                    .satisfiesExactly(
                            line -> assertThat(line).contains("TRYAGAIN", "moving this limiter's slot"),
                            line -> assertThat(line).contains("can use Redis again"));
            running.close();
        }
    }

    private static RedisServer ownerOf(ConcurrencyLimiter limiter, List<RedisServer> nodes) {
        eventually(() -> assertThat(refusalBy(limiter)).isNull());
        return limiter.call(() -> Deployments.ownerAmong(nodes));
    }

    /** Lasts until an attempt to connect has run into the frozen server. */
    private static void freeze(RedisServer primary, ConcurrencyLimiter limiter) throws IOException {
        primary.signal("STOP");
        throughout(Duration.ofSeconds(3), () -> assertThat(refusalBy(limiter)).isEqualTo(Reason.UNAVAILABLE));
    }

    private static void assertBackAfterPromotion(RedisServer replica, ConcurrencyLimiter limiter) {
        eventually(() -> assertThat(replica.cli("ROLE")).startsWith("master"));
        long promotedAt = System.nanoTime();
        eventually(() -> assertThat(refusalBy(limiter)).isNull());
        System.out.println("Back " + (System.nanoTime() - promotedAt) / 1_000_000 + " ms after the promotion");
    }

    private static void throughout(Duration time, Runnable assertion) {
        long end = System.nanoTime() + time.toNanos();
        eventually(() -> {
            try {
                assertion.run();
            } catch (AssertionError broken) {
                throw new IllegalStateException("Did not hold for " + time, broken);
            }
            assertThat(System.nanoTime() - end).isPositive();
        });
    }
}
