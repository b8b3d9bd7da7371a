package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.redis.Fixtures.LONG_LEASE;
import static io.github.concurrencylimiter.redis.Observer.NO_KEY;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.fixtures.DelayingProxy;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.redis.Observer.Call;
import io.github.concurrencylimiter.redis.Observer.Setup;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three JVMs on a healthy Redis, across a network. */
@NeedsRedis
@Tag("stress")
class FleetTest {

    private static final int HAND_OVERS = System.getProperty("long") == null ? 300 : 10_000;

    private static RedisServer server;
    private static DelayingProxy network;
    private final List<Jvm> jvms = Jvm.three();

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        server = new RedisServer(directory).start();
        network = new DelayingProxy(server, Duration.ofMillis(2));
    }

    @AfterAll
    static void stop() throws IOException {
        network.close();
        server.close();
    }

    private Observer fleet(int limit, int limitPerKey) {
        return new Observer(
                jvms, new Setup(network.url(), false, LONG_LEASE, Duration.ofMinutes(1), limit, limitPerKey));
    }

    @Test
    void threeJvmsReachFiveNeverPassItAndTakeTurns() {
        try (Observer fleet = fleet(5, 5)) {
            fleet.addCallers(jvms.get(0), 30, NO_KEY);
            fleet.awaitRunning(5);
            fleet.addCallersEverywhere(6, NO_KEY);
            awaitInLine(fleet, "line", 2);

            assertEachJvmGotItsPart(fleet.handOver(HAND_OVERS, 5));

            drain(fleet);
            assertThat(fleet.peak()).isEqualTo(5);
        }
    }

    @Test
    void threeJvmsReachAKeysShareNeverPassItAndTakeTurns() {
        try (Observer fleet = fleet(100, 5)) {
            fleet.addCallers(jvms.get(0), 30, "acme");
            fleet.awaitRunning(5);
            fleet.addCallersEverywhere(6, "acme");
            awaitInLine(fleet, "key:" + Fixtures.digestOf("acme") + ":line", 2);

            assertEachJvmGotItsPart(fleet.handOver(HAND_OVERS, 5));

            drain(fleet);
            assertThat(fleet.peak("acme")).isEqualTo(5);
        }
    }

    @Test
    void keysThatCompeteForTheLimitKeepToBothAndEveryKeyOfEveryJvmIsServed() {
        List<String> keys = List.of("a", "b", "c", "d");
        // A place in line that a JVM keeps for one key, while it asks for another, has to expire here.
        Setup setup = new Setup(network.url(), false, LONG_LEASE, Duration.ofSeconds(1), 5, 2);
        try (Observer fleet = new Observer(jvms, setup)) {
            keys.forEach(key -> fleet.addCallersEverywhere(2, key));

            List<Call> served = fleet.handOver(HAND_OVERS, 5);

            drain(fleet);
            assertThat(fleet.peak()).isEqualTo(5);
            assertThat(keys).allSatisfy(key -> assertThat(fleet.peak(key)).isBetween(1, 2));
            assertThat(served.stream().collect(groupingBy(call -> List.of(call.jvm(), call.key()), counting())))
                    .hasSize(12)
                    .allSatisfy((caller, calls) -> assertThat(calls).isGreaterThan(HAND_OVERS / 12 / 4));
        }
    }

    private static void awaitInLine(Observer fleet, String line, int jvms) {
        eventually(() -> assertThat(server.members("concurrency-limiter:v1:{" + fleet.name + "}:" + line))
                .hasSizeGreaterThanOrEqualTo(jvms));
    }

    private static void assertEachJvmGotItsPart(List<Call> served) {
        Map<Jvm, Long> calls = served.stream().collect(groupingBy(Call::jvm, counting()));
        System.out.println("Calls by JVM: " + calls.values());
        assertThat(calls.values())
                .hasSize(3)
                .allSatisfy(part -> assertThat(part).isGreaterThan(served.size() / 4));
    }

    private static void drain(Observer fleet) {
        fleet.drain();
        server.awaitEmpty();
    }
}
