package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.redis.Fixtures.connect;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.fixtures.DelayingProxy;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.spi.Claim;
import io.github.concurrencylimiter.spi.Claim.Status;
import io.github.concurrencylimiter.spi.PermitStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whose turn it is between JVMs, and how they hear of it, at the level of the store. */
@NeedsRedis
class TurnsTest {

    private static final String STEM = "concurrency-limiter:v1:{partner}:";
    private static final String NEVER = "99999999999999";

    /** At 1,000 keys a second, polling alone would not reach the last of them before a test gives up. */
    private static final int TOO_MANY_TO_POLL = 20_000;

    private final Set<String> freedShares = ConcurrentHashMap.newKeySet();
    private RedisServer server;
    private RedisPermits here;
    private PermitStore store;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        server = new RedisServer(directory).start();
        here = connect(server.url());
        store = here.storeFor("partner");
        store.connect(new Deaf() {
            @Override
            public void onShareFreed(String key) {
                freedShares.add(key);
            }
        });
    }

    @AfterEach
    void stop() {
        here.close();
        server.close();
    }

    private static CompletableFuture<Claim> claim(PermitStore store, int limit, String key) {
        return store.claim(new Request(limit, key, 1, false, true)).toCompletableFuture();
    }

    /** Gives how often in 100 tries this JVM took a permit straight back, while another JVM was ahead of it in line. */
    private int takenBackOutOfTurn(int limit, int heldHere) {
        List<Claim> held = new ArrayList<>();
        for (int elsewhere = heldHere; elsewhere < limit; elsewhere++) {
            server.cli("ZADD " + STEM + "leases " + NEVER + " other:" + elsewhere);
        }
        IntStream.range(0, heldHere)
                .forEach(unused -> held.add(claim(store, limit, null).join()));
        server.cli("ZADD " + STEM + "line 0 other");
        server.cli("ZADD " + STEM + "line-expiry " + NEVER + " other");
        int takenBack = 0;
        for (int round = 0; round < 100; round++) {
            assertThat(claim(store, limit, null).join().status()).isEqualTo(Status.FULL);
            held.remove(0).release();
            Claim next = claim(store, limit, null).join();
            takenBack += next.status() == Status.GRANTED ? 1 : 0;
            // Under a higher limit, it gets the permit without the other JVM having to move.
            held.add(
                    next.status() == Status.GRANTED
                            ? next
                            : claim(store, limit + 1, null).join());
        }
        return takenBack;
    }

    @ParameterizedTest
    @CsvSource({"4, 2", "20, 11"})
    void jvmWithAboutAnEqualPartMostlyTakesItsPermitBackButNotAlways(int limit, int heldHere) {
        assertThat(takenBackOutOfTurn(limit, heldHere)).isBetween(30, 99);
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "4, 3", "20, 12"})
    void jvmWithMoreThanThatWaitsForItsTurn(int limit, int heldHere) {
        assertThat(takenBackOutOfTurn(limit, heldHere)).isZero();
    }

    private static Status statusOf(PermitStore store, int permits, int limit, int withheld, String key) {
        return store.claim(new Request(permits, limit - withheld, withheld, key, 1, false, true))
                .toCompletableFuture()
                .join()
                .status();
    }

    @Test
    void jvmThatWaitsForSeveralPermitsHoldsThemAllBackAndKeepsItsTurnThroughALightCall() {
        server.cli("ZADD " + STEM + "leases " + NEVER + " other:1 " + NEVER + " other:2 " + NEVER + " other:3");
        try (RedisPermits there = connect(server.url())) {
            PermitStore heavy = there.storeFor("partner");
            assertThat(statusOf(heavy, 4, 6, 0, null)).isEqualTo(Status.FULL);

            assertThat(statusOf(store, 1, 6, 0, null)).isEqualTo(Status.FULL);
            assertThat(statusOf(heavy, 1, 6, 0, null)).isEqualTo(Status.GRANTED);
            server.cli("ZREM " + STEM + "leases other:1 other:2");
            assertThat(statusOf(store, 1, 6, 0, null)).isEqualTo(Status.FULL);
            assertThat(statusOf(heavy, 4, 6, 0, null)).isEqualTo(Status.GRANTED);

            assertThat(server.members(STEM + "leases")).hasSize(6);
            assertThat(server.keys()).doesNotContain(STEM + "line-needs");
        }
    }

    @Test
    void whatAJvmNeedsOfAFullShareLastsAsLongAsItsPlaceInLine() {
        String needs = STEM + "key:acme:line-needs";
        server.cli("ZADD " + STEM + "key:acme:leases " + NEVER + " other:1 " + NEVER + " other:2");
        Request heavy = new Request(2, 6, 0, "acme", 2, false, true);
        assertThat(store.claim(heavy).toCompletableFuture().join().status()).isEqualTo(Status.KEY_FULL);

        assertThat(server.cli("PEXPIRE " + needs + " 30000")).containsExactly("1");

        eventually(() ->
                assertThat(Long.parseLong(server.cli("PTTL " + needs).get(0))).isGreaterThan(30_000));
    }

    @Test
    void jvmThatMayNotUseTheReserveHoldsBackNeitherThatNorItsKeysShare() {
        server.cli("ZADD " + STEM + "leases " + NEVER + " other:1");
        try (RedisPermits there = connect(server.url())) {
            assertThat(statusOf(there.storeFor("partner"), 1, 2, 1, "acme")).isEqualTo(Status.FULL);
            assertThat(server.keys()).contains(STEM + "line-needs", STEM + "key:acme:line");

            assertThat(statusOf(store, 1, 2, 0, "acme")).isEqualTo(Status.GRANTED);
        }
    }

    @Test
    void shareThatIsFreedWithoutAHintIsFoundByPolling() {
        server.cli("ZADD " + STEM + "key:acme:leases " + NEVER + " other:1");
        assertThat(claim(store, 5, "acme").join().status()).isEqualTo(Status.KEY_FULL);

        server.cli("DEL " + STEM + "key:acme:leases");

        eventually(() -> assertThat(freedShares).containsExactly("acme"));
    }

    /** The limiter says so outside its lock, by when another call may wait under the key. */
    @Test
    void keyUnderWhichNobodyWaitsIsReportedAsItsWatchEnds() {
        server.cli("ZADD " + STEM + "key:acme:leases " + NEVER + " other:1");
        assertThat(claim(store, 5, "acme").join().status()).isEqualTo(Status.KEY_FULL);

        store.nobodyWaits("acme");

        assertThat(freedShares).containsExactly("acme");
    }

    @Test
    void checkThatIsOvertakenByTheLeavingOfItsLineKeepsNoPlace() throws IOException {
        server.cli("ZADD " + STEM + "key:acme:leases " + NEVER + " other:1");
        try (DelayingProxy network = new DelayingProxy(server, Duration.ofMillis(400));
                RedisPermits far = connect(network.url())) {
            PermitStore leaving = far.storeFor("partner");
            assertThat(claim(leaving, 5, "acme").join().status()).isEqualTo(Status.KEY_FULL);
            // The next check finds no script, and is sent again. Meanwhile the nearer JVM loads it.
            server.ok("CONFIG RESETSTAT");
            server.ok("SCRIPT FLUSH");
            eventually(() -> assertThat(server.cli("INFO errorstats")).anyMatch(line -> line.contains("NOSCRIPT")));
            ((RedisPermitStore) store).renew().join();

            leaving.nobodyWaits("acme");

            eventually(() -> assertThat(server.cli("INFO commandstats"))
                    .anyMatch(line -> line.matches("cmdstat_eval:calls=[2-9].*")));
            eventually(() -> assertThat(server.keys()).containsExactly(STEM + "key:acme:leases"));
        }
    }

    @Test
    @Tag("slow")
    void amongManyKeysOneIsFoundByAHint() {
        try (RedisPermits there = connect(server.url())) {
            PermitStore holder = there.storeFor("partner");
            List<Claim> held = claimEveryKey(holder);
            assertThat(claimEveryKey(store)).allMatch(claim -> claim.status() == Status.KEY_FULL);
            String last = Integer.toString(TOO_MANY_TO_POLL - 1);

            held.get(TOO_MANY_TO_POLL - 1).release();
            eventually(() -> assertThat(freedShares).containsExactly(last));
            here.close();
        }
    }

    private static List<Claim> claimEveryKey(PermitStore store) {
        List<CompletableFuture<Claim>> claims = IntStream.range(0, TOO_MANY_TO_POLL)
                .mapToObj(key -> claim(store, Integer.MAX_VALUE, Integer.toString(key)))
                .toList();
        return claims.stream().map(CompletableFuture::join).toList();
    }
}
