package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.redis.Fixtures.digestOf;
import static io.github.concurrencylimiter.redis.Observer.NO_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.redis.Observer.Call;
import io.github.concurrencylimiter.redis.Observer.Setup;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Times are read off Redis's clock, which is the one that the promise is made on. */
@NeedsRedis
class LeaseTest {

    private static final Duration LEASE = Duration.ofSeconds(3);

    @Test
    @Tag("stress")
    void workOutlastsThreeLeasesAndItsPermitsReturnWithinOneLeaseOfAKill(@TempDir Path directory) throws IOException {
        Jvm holder = new Jvm();
        Jvm rival = Jvm.three().get(0);
        try (RedisServer server = new RedisServer(directory).start();
                Observer fleet = new Observer(
                        List.of(holder, rival), new Setup(server.url(), false, LEASE, LEASE.dividedBy(2), 3, 1))) {
            String stem = "concurrency-limiter:v1:{" + fleet.name + "}:";
            fleet.addCallers(holder, 2, NO_KEY);
            fleet.addCallers(holder, 1, "acme");
            fleet.awaitRunning(3);
            List<String> leases = server.members(stem + "leases");
            fleet.addCallers(rival, 2, NO_KEY);
            fleet.addCallers(rival, 1, "acme");

            long threeLeasesOn = server.millis() + 3 * LEASE.toMillis();
            eventually(() -> assertThat(server.millis()).isGreaterThan(threeLeasesOn));

            assertThat(fleet.running()).hasSize(3).extracting(Call::jvm).containsOnly(holder);
            assertThat(server.members(stem + "leases")).hasSameElementsAs(leases);
            assertThat(server.members(stem + "key:" + digestOf("acme") + ":leases"))
                    .hasSize(1)
                    .isSubsetOf(leases);
            fleet.awaitState("reachable=true,lost=0");

            fleet.kill(holder);
            long killedAt = server.millis();
            for (String lease : leases) {
                assertThat(server.cli("ZSCORE " + stem + "leases " + lease))
                        .allSatisfy(expiry ->
                                assertThat(Long.parseLong(expiry)).isLessThanOrEqualTo(killedAt + LEASE.toMillis()));
            }
            fleet.awaitRunning(3);
            System.out.println("Permits of a killed JVM were in use again after " + (server.millis() - killedAt)
                    + " ms, at a lease of " + LEASE.toMillis());

            fleet.drain();
            assertThat(fleet.peak()).isEqualTo(3);
            server.awaitEmpty();
        } finally {
            holder.process.destroyForcibly();
        }
    }
}
