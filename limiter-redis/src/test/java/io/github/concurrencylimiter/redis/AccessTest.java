package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.PATIENCE;
import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.redis.Fixtures.assertIdle;
import static io.github.concurrencylimiter.redis.Fixtures.connect;
import static io.github.concurrencylimiter.redis.Fixtures.refusalBy;
import static io.github.concurrencylimiter.redis.Fixtures.shared;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.fixtures.CapturedLog;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.fixtures.SelfSignedCertificate;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Passwords, ACLs and TLS. */
@NeedsRedis
class AccessTest {

    @TempDir
    Path directory;

    @Test
    void passwordOpensRedisAndAWrongOneIsReportedWithoutBeingLogged() throws IOException {
        try (RedisServer server = new RedisServer(directory, "--requirepass", "s3cr@t/#").start();
                CapturedLog log = new CapturedLog();
                RedisPermits right = connect("redis://:s3cr%40t%2F%23@127.0.0.1:" + server.port());
                RedisPermits wrong = connect("redis://:s3cr3t@127.0.0.1:" + server.port());
                RedisPermits noSentinel = connect("redis-sentinel://me:s3cr3t@127.0.0.1:" + server.port() + "#main")) {
            assertThat(refusalBy(shared(right, "right", 1).build())).isNull();
            assertThat(refusalBy(shared(wrong, "wrong", 1).build())).isEqualTo(Reason.UNAVAILABLE);
            assertThat(refusalBy(shared(noSentinel, "lost", 1).build())).isEqualTo(Reason.UNAVAILABLE);
            eventually(() -> assertThat(log.text())
                    .containsPattern("'wrong' cannot use Redis.*WRONGPASS")
                    .contains("'lost' cannot use Redis"));
            assertThat(log.text()).doesNotContain("s3cr");
        }
    }

    @Test
    void userWhoMayNotPublishOrSubscribeFindsPermitsByPolling() throws IOException {
        try (RedisServer server = new RedisServer(directory).start();
                CapturedLog log = new CapturedLog()) {
            server.ok("ACL SETUSER app on >pw ~concurrency-limiter:* resetchannels +@connection +@scripting"
                    + " +@sortedset +@keyspace +@pubsub +time");
            String url = "redis://app:pw@127.0.0.1:" + server.port();
            try (RedisPermits here = connect(url);
                    RedisPermits there = connect(url)) {
                Permit held = shared(here, "partner", 1).build().acquire();
                ConcurrencyLimiter limiter =
                        shared(there, "partner", 1).queueSize(1).build();
                CompletableFuture<Permit> waiting = limiter.acquireAsync();
                eventually(() -> assertThat(limiter.stats().waiting()).isOne());

                held.close();

                assertThat(waiting).succeedsWithin(PATIENCE);
                waiting.join().close();
                assertIdle(limiter, server);
                assertThat(here.isReachable()).isTrue();
                eventually(() -> assertThat(log.text()).contains("only by polling: NOPERM"));
            }
        }
    }

    /** The rights are read from the manual, so that it cannot promise too few. */
    @Test
    void leastRightsOfTheManualAreEnoughAndAllowNothingDangerous() throws IOException {
        String setUser = Files.readAllLines(Path.of("../docs/redis.md")).stream()
                .dropWhile(line -> !line.startsWith("ACL SETUSER"))
                .takeWhile(line -> !line.startsWith("```"))
                .map(String::strip)
                .collect(joining(" "));
        try (RedisServer server = new RedisServer(directory).start()) {
            server.ok(setUser);
            String url = "redis://limiter:secret@127.0.0.1:" + server.port() + "/1";
            try (RedisPermits here = connect(url);
                    RedisPermits there = connect(url)) {
                RedisPermitStore store = (RedisPermitStore) here.storeFor("partner");
                ConcurrencyLimiter holder =
                        shared(store, "partner", 1).maxConcurrentPerKey(1).build();
                ConcurrencyLimiter limiter = shared(there, "partner", 1)
                        .maxConcurrentPerKey(1)
                        .queueSize(1)
                        .build();
                limiter.setClusterMaxConcurrent(2);
                eventually(() -> assertThat(holder.stats().limit()).isEqualTo(2));
                server.cli("-n 1 ZADD concurrency-limiter:v1:{partner}:line 1 evicted");
                Permit held = holder.forKey("acme").acquire();
                CompletableFuture<Permit> waiting = limiter.forKey("acme").acquireAsync();
                eventually(() -> assertThat(limiter.stats().waiting()).isOne());
                store.renew().join();

                held.close();

                assertThat(waiting).succeedsWithin(PATIENCE);
                waiting.join().close();
            }
            assertThat(server.cli("ACL LOG")).isEmpty();
            assertThat(List.of("CLIENT PAUSE 1", "CLIENT KILL ID 1", "CLIENT LIST", "FLUSHALL", "CONFIG GET *"))
                    .allSatisfy(command -> assertThat(server.cli("ACL DRYRUN limiter " + command))
                            .singleElement()
                            .asString()
                            .contains("no permissions"));
        }
    }

    @Test
    void limiterWhoseKeysAreRefusedIsTheOnlyOneUnreachableAndCostsTheOthersNoConnection() throws IOException {
        try (RedisServer server = new RedisServer(directory).start()) {
            server.ok("ACL SETUSER app on >pw ~*{allowed}* &* +@all");
            try (RedisPermits redis = RedisPermits.builder("redis://app:pw@127.0.0.1:" + server.port())
                    .timeout(Duration.ofSeconds(1))
                    .build()) {
                ConcurrencyLimiter allowed = shared(redis, "allowed", 1).build();
                ConcurrencyLimiter refused = shared(redis, "refused", 1).build();
                eventually(() -> assertThat(refusalBy(allowed)).isNull());
                List<String> connections = connectionsOfApp(server);

                // Two probes after the failures have become an outage.
                eventually(() -> assertThat(server.cli("INFO errorstats"))
                        .anyMatch(line -> line.strip().matches("errorstat_NOPERM:count=([4-9]|\\d\\d+)")));

                assertThat(refusalBy(refused)).isEqualTo(Reason.UNAVAILABLE);
                assertThat(redis.isReachable("refused")).isFalse();
                assertThat(redis.isReachable("allowed")).isTrue();
                assertThat(connectionsOfApp(server)).hasSize(2).isEqualTo(connections);
                server.ok("ACL SETUSER app ~*");
                eventually(() -> assertThat(redis.isReachable("refused")).isTrue());
                assertIdle(refused, server);
            }
        }
    }

    private static List<String> connectionsOfApp(RedisServer server) {
        return server.cli("CLIENT LIST").stream()
                .filter(connection -> connection.contains("user=app"))
                .map(connection -> connection.substring(0, connection.indexOf(' ')))
                .toList();
    }

    @Test
    void nothingThatRedisReceivesHoldsAKeysText() throws IOException {
        String token = "Bearer s3cr3t";
        Path monitored = directory.resolve("monitored");
        try (RedisServer server = new RedisServer(directory).start();
                RedisPermits here = connect(server.url());
                RedisPermits there = connect(server.url())) {
            Process monitor = new ProcessBuilder("redis-cli", "-h", "127.0.0.1", "-p", "" + server.port(), "MONITOR")
                    .redirectOutput(monitored.toFile())
                    .start();
            try {
                eventually(() -> assertThat(monitored).content().contains("OK"));
                RedisPermitStore store = (RedisPermitStore) here.storeFor("partner");
                ConcurrencyLimiter holder =
                        shared(store, "partner", 5).maxConcurrentPerKey(1).build();
                ConcurrencyLimiter limiter = shared(there, "partner", 5)
                        .maxConcurrentPerKey(1)
                        .queueSize(1)
                        .build();
                Permit held = holder.forKey(token).acquire();
                CompletableFuture<Permit> waiting = limiter.forKey(token).acquireAsync();
                eventually(() -> assertThat(monitored).content().contains("\"watch\""));
                store.renew().join();
                held.close();
                assertThat(waiting).succeedsWithin(PATIENCE);
                waiting.join().close();
                assertIdle(limiter, server);
                server.cli("ECHO the-end");

                eventually(() -> assertThat(monitored).content().contains("the-end"));
                assertThat(monitored)
                        .content()
                        .contains("\"claim\"", "\"renew\"", "\"release\"", "\"partner " + Fixtures.digestOf(token))
                        .doesNotContain("s3cr3t", "Bearer");
            } finally {
                monitor.destroyForcibly();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "that of the primary, '>s3cr@t', ''",
        "none, nopass, ''",
        "its own, '>o+th&er', ?sentinelPassword=o+th%26er",
        "that of a user, 'off', ?sentinelUsername=watcher&sentinelPassword=pw"
    })
    void sentinelMayWantAPassword(String which, String defaultUser, String query) throws IOException {
        try (RedisServer primary = new RedisServer(directory, "--requirepass", "s3cr@t").start();
                RedisServer sentinel = new RedisServer(directory, "--sentinel").start()) {
            sentinel.ok("SENTINEL MONITOR main 127.0.0.1 " + primary.port() + " 1");
            sentinel.ok("ACL SETUSER watcher on >pw &* +@all");
            sentinel.ok("ACL SETUSER default " + defaultUser);

            try (RedisPermits redis =
                    connect("redis-sentinel://:s3cr%40t@127.0.0.1:" + sentinel.port() + query + "#main")) {
                assertThat(refusalBy(shared(redis, "partner", 1).build()))
                        .as(which)
                        .isNull();
            }
        }
    }

    @Test
    void sentinelsMayHaveIpv6Addresses() throws IOException {
        assumeTrue(
                NetworkInterface.getByInetAddress(InetAddress.getAllByName("::1")[0]) != null, "No IPv6 on loopback");
        try (RedisServer primary = new RedisServer(directory).start();
                RedisServer stopped = new RedisServer(directory, "--sentinel", "--bind", "::1").start();
                RedisServer sentinel = new RedisServer(directory, "--sentinel", "--bind", "127.0.0.1", "::1").start()) {
            sentinel.ok("SENTINEL MONITOR main 127.0.0.1 " + primary.port() + " 1");
            stopped.close();

            try (RedisPermits redis =
                    connect("redis-sentinel://[::1]:%d,[::1]:%d#main".formatted(stopped.port(), sentinel.port()))) {
                assertThat(refusalBy(shared(redis, "partner", 1).build())).isNull();
            }
        }
    }

    @Test
    void tlsNeedsACertificateThatTheJvmTrusts() throws IOException, GeneralSecurityException {
        SelfSignedCertificate certificate = new SelfSignedCertificate(directory);
        int port = RedisServer.freePort();
        String url = "rediss://127.0.0.1:" + port;
        try (RedisServer server = new RedisServer(directory, certificate.redisOptions(port)).start()) {
            try (RedisPermits untrusting = connect(url)) {
                assertThat(untrusting.isReachable()).isFalse();
            }
            System.setProperty("javax.net.ssl.trustStore", certificate.store().toString());
            System.setProperty("javax.net.ssl.trustStorePassword", SelfSignedCertificate.PASSWORD);
            try (RedisPermits trusting = connect(url)) {
                ConcurrencyLimiter limiter = shared(trusting, "partner", 1).build();
                eventually(() -> assertThat(refusalBy(limiter)).isNull());
                assertIdle(limiter, server);
            } finally {
                System.clearProperty("javax.net.ssl.trustStore");
                System.clearProperty("javax.net.ssl.trustStorePassword");
            }
        }
    }
}
