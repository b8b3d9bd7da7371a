package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.redis.Fixtures.LONG_LEASE;
import static io.github.concurrencylimiter.redis.Observer.NO_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.fixtures.DelayingProxy;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.redis.Observer.Call;
import io.github.concurrencylimiter.redis.Observer.Setup;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Weights, reserves and a stored change, with three busy JVMs across a network. */
@NeedsRedis
@Tag("slow")
class FleetOptionsTest {

    private final List<Jvm> jvms = Jvm.three();
    private RedisServer server;
    private DelayingProxy network;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        server = new RedisServer(directory).start();
        network = new DelayingProxy(server, Duration.ofMillis(4));
    }

    @AfterEach
    void nothingLeaked() throws IOException {
        try (RedisServer stopped = server;
                DelayingProxy cut = network) {
            eventually(() -> assertThat(stopped.keys()).allMatch(key -> key.endsWith(":limit")));
        }
    }

    private static Observer connected(List<Jvm> members, Setup setup) {
        Observer fleet = new Observer(members, setup);
        fleet.awaitReachable();
        return fleet;
    }

    /** Nothing expires, so a lost turn or permit would stop the fleet. */
    private Setup patient(int limit, int limitPerKey, int reserve) {
        return new Setup(network.url(), false, LONG_LEASE, Duration.ofMinutes(1), limit, limitPerKey, reserve);
    }

    @Test
    void oneChangeReachesAllJvmsAndOneThatStartsLaterAndSurvivesALossOfData() throws IOException {
        Jvm latecomer = new Jvm();
        try (Observer fleet = connected(jvms, patient(10, 10, 0))) {
            fleet.addCallersEverywhere(12, NO_KEY);
            fleet.handOver(30, 10);

            long start = System.nanoTime();
            fleet.changeLimit(jvms.get(0), 2);
            eventually(() -> assertThat(fleet.limits()).containsExactly(2, 2, 2));
            System.out.println("A change held on all JVMs after " + (System.nanoTime() - start) / 1_000_000 + " ms");
            assertHolds(fleet, 2);

            server.close();
            server.start();
            eventually(() -> assertThat(server.keys()).anyMatch(key -> key.endsWith(":limit")));
            fleet.awaitReachable();
            fleet.join(List.of(latecomer));
            fleet.awaitReachable();
            assertThat(fleet.limits()).containsExactly(2, 2, 2, 2);
            fleet.addCallers(latecomer, 12, NO_KEY);
            assertHolds(fleet, 2);

            fleet.changeLimit(latecomer, 10);
            assertHolds(fleet, 10);
            fleet.drain();
        } finally {
            latecomer.process.destroyForcibly();
        }
    }

    private static void assertHolds(Observer fleet, int limit) {
        // The calls that were admitted under the limit before.
        fleet.handOver(20, limit);
        fleet.restartPeak();
        fleet.handOver(40, limit);
        assertThat(fleet.peak()).isEqualTo(limit);
    }

    @ParameterizedTest
    @CsvSource({"-, 6, false", "-, 6, true", "acme, 100, false"})
    void heavyCallsKeepTheLimitAndGetTheirTurns(String key, int limit, boolean onEveryJvm) {
        try (Observer fleet = connected(jvms, patient(limit, 6, 0))) {
            List<Jvm> heavy = onEveryJvm ? jvms : jvms.subList(0, 1);
            (onEveryJvm ? jvms : jvms.subList(1, 3)).forEach(jvm -> fleet.addCallers(jvm, 8, key));
            heavy.forEach(jvm -> fleet.addCallers(jvm, 2, key, 4, Priority.NORMAL));

            // Never fewer than three are in use unless a heavy call has room, so none gets in by a lull.
            List<Call> calls = fleet.handOver(300, 3);

            fleet.drain();
            System.out.println("Heavy calls among 300: "
                    + calls.stream().filter(call -> call.weight() == 4).count());
            assertThat(fleet.peak()).isEqualTo(6);
            assertThat(fleet.rejections()).isZero();
            for (Jvm jvm : heavy) {
                assertThat(calls)
                        .filteredOn(call -> call.jvm() == jvm && call.weight() == 4)
                        .hasSizeGreaterThan(8);
            }
            assertThat(calls).filteredOn(call -> call.weight() == 1).hasSizeGreaterThan(100);
        }
    }

    @Test
    void allPermitsOfAKilledJvmsHeavyCallReturnWithinALease() {
        Duration lease = Duration.ofSeconds(3);
        Jvm doomed = new Jvm();
        Setup setup = new Setup(network.url(), false, lease, lease.dividedBy(2), 6, 6);
        try (Observer fleet = connected(List.of(doomed, jvms.get(0), jvms.get(1)), setup)) {
            String leases = "concurrency-limiter:v1:{" + fleet.name + "}:leases";
            fleet.addCallers(doomed, 1, "acme", 4, Priority.NORMAL);
            fleet.awaitRunning(4);
            fleet.addCallers(jvms.get(0), 1, "acme", 6, Priority.NORMAL);
            long twoLeasesOn = server.millis() + 2 * lease.toMillis();
            eventually(() -> assertThat(server.millis()).isGreaterThan(twoLeasesOn));
            assertThat(server.members(leases)).hasSize(4);

            fleet.kill(doomed);

            // A renewal may still be on its way through the network.
            long latest = server.millis() + lease.toMillis() + 100;
            assertThat(server.cli("ZCOUNT " + leases + " " + latest + " +inf")).containsExactly("0");
            fleet.awaitRunning(6);
            fleet.drain();
            assertThat(fleet.peak()).isEqualTo(6);
        } finally {
            doomed.process.destroyForcibly();
        }
    }

    @Test
    void reserveServesHighCallsThatNeverWaitUnderTwelveTimesTheCapacityOfLowOnes() {
        int limit = 8;
        int reserve = jvms.size();
        try (Observer fleet = connected(jvms, patient(limit, limit, reserve))) {
            jvms.forEach(jvm -> fleet.addCallers(jvm, 12 * limit, NO_KEY, 1, Priority.LOW));
            fleet.handOver(30, limit - reserve);
            assertThat(fleet.peak()).isEqualTo(limit - reserve);
            jvms.forEach(jvm -> fleet.addCallers(jvm, 1, NO_KEY, 1, Priority.HIGH));
            fleet.awaitRunning(limit);

            List<Call> calls = fleet.handOver(600, limit - reserve);

            fleet.drain();
            long served = calls.stream()
                    .filter(call -> call.priority() == Priority.HIGH)
                    .count();
            System.out.println("HIGH calls: " + served + " served, " + fleet.rejections() + " rejected");
            assertThat(served).isBetween(100L, 500L);
            assertThat(100L * fleet.rejections()).isLessThanOrEqualTo(served);
            assertThat(fleet.peak()).isEqualTo(limit);
        }
    }
}
