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
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.fixtures.CapturedLog;
import io.github.concurrencylimiter.fixtures.Eventually;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.spi.Claim;
import io.github.concurrencylimiter.spi.Claim.Status;
import io.github.concurrencylimiter.spi.PermitStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rules and the layout, step by step. To Redis, each RedisPermits is a JVM. */
@NeedsRedis
class SharedLimiterTest {

    private static final String STEM = "concurrency-limiter:v1:{partner}:";
    private static final String UUID = "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";

    private static RedisServer server;
    private RedisPermits here;
    private RedisPermits there;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        server = new RedisServer(directory).start();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @BeforeEach
    void connectTwice() {
        here = connect(server.url());
        there = connect(server.url());
    }

    @AfterEach
    void closingLeavesNothing() {
        here.close();
        there.close();
        List<String> left = server.keys();
        server.ok("FLUSHALL");
        assertThat(left).isEmpty();
    }

    private static Claim claim(PermitStore store, int limit, String key, boolean mayWait) {
        return store.claim(new Request(limit, key, 1, false, mayWait))
                .toCompletableFuture()
                .join();
    }

    /** If this must change, the format needs a new version: JVMs of the old and the new release share these keys. */
    @Test
    void writesFormatV1() {
        long now = Long.parseLong(server.cli("TIME").get(0)) * 1000;
        PermitStore holder = here.storeFor("Part_ner");
        PermitStore waiter = there.storeFor("part-ner");
        claim(holder, 1, holder.keyOf("Zoë & co"), true);
        assertThat(claim(waiter, 1, "other", true).status()).isEqualTo(Status.FULL);

        assertThat(server.keys())
                .containsExactlyInAnyOrder(
                        STEM + "leases",
                        STEM + "line",
                        STEM + "line-expiry",
                        STEM + "key:" + digestOf("Zoë & co") + ":leases",
                        STEM + "key:other:line",
                        STEM + "key:other:line-expiry")
                .allSatisfy(key -> assertThat(
                                Long.parseLong(server.cli("PTTL " + key).get(0)))
                        .isBetween(1L, LONG_LEASE.toMillis()));

        List<String> lease = entriesOf("leases");
        assertThat(lease).hasSize(2).isEqualTo(entriesOf("key:" + digestOf("Zoë & co") + ":leases"));
        assertThat(lease.get(0)).matches(UUID + ":1");
        assertThat(Long.parseLong(lease.get(1)) - now - LONG_LEASE.toMillis()).isBetween(0L, 60_000L);

        String jvm = server.members(STEM + "line").get(0);
        assertThat(jvm).matches(UUID);
        assertThat(entriesOf("line")).containsExactly(jvm, "1").isEqualTo(entriesOf("key:other:line"));
        assertThat(entriesOf("line-expiry").get(0)).isEqualTo(jvm);
        assertThat(Long.parseLong(entriesOf("line-expiry").get(1)) - now).isBetween(61_000L, 121_000L);
        eventually(() -> assertThat(server.cli("PUBSUB CHANNELS")).contains("concurrency-limiter:v1:turn:" + jvm));
    }

    private static List<String> entriesOf(String set) {
        return server.cli("ZRANGE " + STEM + set + " 0 -1 WITHSCORES");
    }

    @Test
    void readsFormatV1AsAnotherReleaseWroteIt() {
        PermitStore store = here.storeFor("partner");
        String never = "99999999999999";
        server.cli("ZADD " + STEM + "leases 1 dead:1 " + never + " alive:1");
        server.cli("ZADD " + STEM + "line 1 dead 2 alive");
        server.cli("ZADD " + STEM + "line-expiry 1 dead " + never + " alive");

        assertThat(claim(store, 2, null, false).status()).isEqualTo(Status.FULL);
        assertThat(claim(store, 3, null, false).status()).isEqualTo(Status.GRANTED);

        assertThat(server.members(STEM + "line")).containsExactly("alive");
        assertThat(server.members(STEM + "leases")).hasSize(2).contains("alive:1");
        server.ok("FLUSHALL");
    }

    @Test
    void placeInLineWhoseExpiryWasEvictedHoldsNothingBack() {
        server.cli("ZADD " + STEM + "line 1 dead");
        assertIdleAfterOneCall(shared(here, "partner", 1).build());
    }

    private static void assertIdleAfterOneCall(ConcurrencyLimiter limiter) {
        assertThat(refusalBy(limiter)).isNull();
        assertIdle(limiter, server);
    }

    @Test
    void shortLeaseDoesNotShortenTheLifeOfAnothersLease() {
        Permit held = shared(here, "partner", 2).build().acquire();
        try (RedisPermits brief = RedisPermits.builder(server.url())
                .lease(Duration.ofSeconds(20))
                .timeout(Duration.ofSeconds(10))
                .build()) {
            assertThat(refusalBy(shared(brief, "partner", 2).build())).isNull();
        }
        assertThat(Long.parseLong(server.cli("TTL " + STEM + "leases").get(0))).isGreaterThan(20);
        held.close();
    }

    @Test
    void freedPermitIsKeptForTheJvmThatWaitsAndItIsTold() {
        PermitStore holder = here.storeFor("partner");
        PermitStore waiter = there.storeFor("partner");
        AtomicInteger hints = new AtomicInteger();
        waiter.connect(new Deaf() {
            @Override
            public void onPermitFreed() {
                hints.incrementAndGet();
            }
        });
        Claim held = claim(holder, 1, null, true);
        claim(waiter, 1, null, true);
        eventually(() -> assertThat(server.cli("PUBSUB CHANNELS *:turn:*")).hasSize(2));

        held.release();

        assertThat(claim(holder, 1, null, true).status()).isEqualTo(Status.FULL);
        eventually(() -> assertThat(hints).hasValue(1));
        assertThat(claim(waiter, 1, null, true).status()).isEqualTo(Status.GRANTED);
    }

    @Test
    void waiterThatLeavesGivesUpItsJvmsTurn() {
        ConcurrencyLimiter holder =
                shared(here, "partner", 1).maxConcurrentPerKey(1).build();
        ConcurrencyLimiter waiter =
                shared(there, "partner", 1).maxConcurrentPerKey(1).queueSize(1).build();
        Permit held = holder.acquire();

        CompletableFuture<Permit> cancelled = waiter.forKey("acme").acquireAsync();
        eventually(() -> assertThat(server.keys()).hasSize(5));
        cancelled.cancel(false);
        eventually(() -> assertThat(server.keys()).containsExactly(STEM + "leases"));

        waiter.setQueueTimeout(Duration.ofMillis(100));
        assertThat(refusalBy(waiter.forKey("acme"))).isEqualTo(Reason.TIMEOUT);
        eventually(() -> assertThat(server.keys()).containsExactly(STEM + "leases"));

        held.close();
        assertIdleAfterOneCall(holder);
    }

    @Test
    void keysOfDifferentTypesWithOneTextShareAndOthersGoOn() {
        ConcurrencyLimiter one =
                shared(here, "partner", 5).maxConcurrentPerKey(1).build();
        ConcurrencyLimiter other =
                shared(there, "partner", 5).maxConcurrentPerKey(1).build();
        try (Permit held = one.forKey(42L).acquire()) {
            assertThat(refusalBy(other.forKey("42"))).isEqualTo(Reason.KEY_FULL);
            assertThat(refusalBy(other.forKey(43))).isNull();
        }
        assertIdle(one, server);
    }

    @Test
    void nestedCallTakesOnlyItsKeysShareEvenIfAJvmWaitsForAPermitUnderThatKey() {
        ConcurrencyLimiter limiter =
                shared(here, "partner", 1).maxConcurrentPerKey(1).build();
        PermitStore waiter = there.storeFor("partner");
        limiter.run(() -> {
            assertThat(claim(waiter, 1, digestOf("acme"), true).status()).isEqualTo(Status.FULL);
            limiter.forKey("acme").run(() -> {
                assertThat(server.members(STEM + "leases")).hasSize(1);
                assertThat(claim(waiter, 1, digestOf("acme"), true).status()).isEqualTo(Status.KEY_FULL);
            });
        });
        eventually(() ->
                assertThat(claim(waiter, 1, digestOf("acme"), true).status()).isEqualTo(Status.GRANTED));
        assertThat(here.lostLeases("partner")).isZero();
    }

    @Test
    void jvmsWhoseNestedCallsWaitForAShareTakeTurns() {
        ConcurrencyLimiter one = withKeyQueue(here);
        ConcurrencyLimiter two = withKeyQueue(there);
        try (RedisPermits elsewhere = connect(server.url());
                Permit a = one.acquire();
                Permit b = one.acquire();
                Permit c = two.acquire()) {
            Permit held = withKeyQueue(elsewhere).forKey("host").acquire();
            CompletableFuture<Permit> first = queueInside(a, one);
            CompletableFuture<Permit> third = queueInside(b, one);
            CompletableFuture<Permit> second = queueInside(c, two);

            held.close();
            assertThat(first).succeedsWithin(PATIENCE);
            first.join().close();

            eventually(() -> assertThat(second.isDone() || third.isDone()).isTrue());
            assertThat(third).isNotDone();
            second.join().close();
            assertThat(third).succeedsWithin(PATIENCE);
            third.join().close();
        }
        assertIdle(one, server);
    }

    private static ConcurrencyLimiter withKeyQueue(RedisPermits jvm) {
        return shared(jvm, "partner", 9)
                .queueSize(2)
                .queueTimeout(Duration.ofMinutes(10))
                .maxConcurrentPerKey(1)
                .queueSizePerKey(2)
                .build();
    }

    private static CompletableFuture<Permit> queueInside(Permit holder, ConcurrencyLimiter limiter) {
        int before = limiter.stats().waiting();
        CompletableFuture<Permit> call =
                limiter.within(CallScope.empty().inside(holder)).forKey("host").acquireAsync();
        eventually(() -> assertThat(limiter.stats().waiting()).isEqualTo(before + 1));
        return call;
    }

    @Test
    void otherNamesPrefixesAndDatabasesShareNothing() {
        shared(here, "partner", 1).build().acquire();
        try (RedisPermits prefixed = patient(RedisPermits.builder(server.url()))
                        .keyPrefix(" shop:limits\r\n")
                        .build();
                RedisPermits database = connect(server.url() + "/1")) {
            assertThat(shared(prefixed, "partner", 1).build().tryAcquire()).isPresent();
            assertThat(shared(database, "partner", 1).build().tryAcquire()).isPresent();
            assertThat(shared(there, "partner2", 1).build().tryAcquire()).isPresent();
            assertThat(server.keys()).contains("shop:limits:v1:{partner}:leases");
        }
    }

    @Test
    void closingReleasesLeasesAndRejectsWaitersAndLaterCalls() {
        ConcurrencyLimiter limiter = ConcurrencyLimiter.builder("partner")
                .maxConcurrent(2)
                .queueSize(1)
                .permitStore(here.storeFor("partner", 1))
                .build();
        Permit elsewhere = shared(there, "partner", 2).build().acquire();
        Permit running = limiter.acquire();
        CompletableFuture<Permit> waiting = limiter.acquireAsync();
        eventually(() -> assertThat(limiter.stats().waiting()).isOne());

        here.close();

        assertThat(server.keys()).containsExactly(STEM + "leases");
        assertThat(server.members(STEM + "leases")).hasSize(1);
        assertThat(waiting).failsWithin(Eventually.PATIENCE);
        assertThat(refusalBy(limiter)).isEqualTo(Reason.UNAVAILABLE);
        assertThat(here.isReachable()).isFalse();
        assertThatIllegalStateException().isThrownBy(() -> here.storeFor("late"));
        running.close();
        elsewhere.close();
    }

    @Test
    void closingRejectsThoseWhoWaitBehindRunningCallsAndWarnsOfNothing() {
        try (CapturedLog log = new CapturedLog()) {
            ConcurrencyLimiter limiter = shared(here, "closing", 1)
                    .queueSize(2)
                    .queueTimeout(Duration.ofHours(1))
                    .build();
            Permit running = limiter.acquire();
            CompletableFuture<Reason> waiting =
                    limiter.callAsync(() -> null, rejection -> CompletableFuture.completedFuture(rejection.reason()));

            here.close();

            assertThat(waiting).succeedsWithin(PATIENCE).isEqualTo(Reason.UNAVAILABLE);
            assertThat(refusalBy(limiter)).isEqualTo(Reason.UNAVAILABLE);
            running.close();
            assertThat(log.text()).doesNotContain("'closing'");
        }
    }

    @Test
    void renewalThatIsUnderWayAtTheCloseWarnsOfNothing() {
        try (CapturedLog log = new CapturedLog()) {
            RedisPermitStore store = (RedisPermitStore) here.storeFor("overtaken");
            here.close();

            store.renew().join();

            assertThat(log.text()).doesNotContain("'overtaken'");
        }
    }

    @Test
    void rejectionAndStatsCountTheCallsOfAllJvmsAndTheLogNamesThisOne() {
        try (CapturedLog log = new CapturedLog();
                RedisPermits third = connect(server.url())) {
            ConcurrencyLimiter holder = shared(third, "partner", 2).build();
            List<Permit> held = List.of(holder.acquire(), holder.acquire());
            ConcurrencyLimiter limiter = shared(here, "partner", 2).build();
            assertThat(limiter.stats().clusterRunning()).hasValue(2);

            assertThat(limiter.call(() -> "admitted", Rejection::message)).contains("2 of 2 running");
            assertThat(log.text())
                    .contains("id in Redis is "
                            + server.members(STEM + "leases").get(0).replaceAll(":.*", ""));

            held.forEach(Permit::close);
            eventually(() -> assertThat(limiter.call(() -> limiter.stats().clusterRunning(), full -> null))
                    .hasValue(1));
            here.close();
            assertThat(limiter.stats().clusterRunning()).isEmpty();
        }
    }

    @Test
    void misuseOfAStoreIsNamed() {
        PermitStore store = here.storeFor("order-service");
        ConcurrencyLimiter.Builder builder = shared(store, "orders", 1);
        builder.build();

        assertThatIllegalStateException().isThrownBy(builder::build).withMessageContaining("already serves a limiter");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> here.storeFor("OrderService"))
                .withMessageContaining("'OrderService' has a store already");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> here.storeFor("mail", -1))
                .withMessage("Limiter 'mail': outageMaxConcurrent must be at least 0, but is -1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> here.lostLeases("mail"))
                .withMessageContaining("'mail' has no store");
    }
}
