package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.redis.Fixtures.LONG_LEASE;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.fixtures.DelayingProxy;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.redis.Observer.Call;
import io.github.concurrencylimiter.redis.Observer.Setup;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A JVM of the last release and one of today's, on one limit. */
@NeedsRedis
class RolloutTest {

    private static final int HAND_OVERS = 200;
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    @TempDir
    Path directory;

    /** The property is their class path, which .ci/rollout builds. */
    @Test
    @EnabledIfSystemProperty(named = "released.jars", matches = ".+")
    void releasedJars() throws IOException {
        assertSharesALimit(new Jvm(System.getProperty("released.jars") + File.pathSeparator + CLASS_PATH));
    }

    private void assertSharesALimit(Jvm released) throws IOException {
        try (RedisServer server = new RedisServer(directory).start();
                DelayingProxy network = new DelayingProxy(server, Duration.ofMillis(2))) {
            List<Jvm> jvms = List.of(released, Jvm.three().get(0));
            assertTakeTurns(
                    jvms, new Setup(network.url(), false, LONG_LEASE, Duration.ofMinutes(1), 6, 6), Observer.NO_KEY);
            assertTakeTurns(jvms, new Setup(network.url(), false, LONG_LEASE, Duration.ofMinutes(1), 6, 6), "acme");

            assertCountsWeights(jvms, new Setup(network.url(), false, LONG_LEASE, Duration.ofMinutes(1), 6, 6));
            server.awaitEmpty();
            assertIgnoresAStoredChange(jvms, new Setup(network.url(), false, LONG_LEASE, Duration.ofMinutes(1), 6, 6));

            eventually(
                    () -> assertThat(server.keys()).singleElement().asString().endsWith(":limit"));
        } finally {
            released.process.destroyForcibly();
        }
    }

    private static void assertCountsWeights(List<Jvm> oldAndNew, Setup setup) {
        try (Observer fleet = new Observer(oldAndNew, setup)) {
            fleet.addCallers(oldAndNew.get(1), 2, Observer.NO_KEY, 4, Priority.NORMAL);
            fleet.awaitRunning(4);
            fleet.addCallers(oldAndNew.get(0), 12, Observer.NO_KEY);
            fleet.awaitRunning(6);

            assertThat(fleet.running()).map(Call::weight).containsExactly(4, 1, 1);
            fleet.handOver(HAND_OVERS, 2);
            fleet.drain();
            assertThat(fleet.peak()).isEqualTo(6);
            assertThat(fleet.rejections()).isZero();
        }
    }

    private static void assertIgnoresAStoredChange(List<Jvm> oldAndNew, Setup setup) {
        try (Observer fleet = new Observer(oldAndNew, setup)) {
            fleet.changeLimit(oldAndNew.get(1), 2);
            fleet.addCallers(oldAndNew.get(0), 12, Observer.NO_KEY);

            fleet.handOver(HAND_OVERS, 6);

            assertThat(fleet.limits()).containsExactly(6, 2);
            fleet.awaitState("reachable=true,lost=0");
            fleet.drain();
            assertThat(fleet.peak()).isEqualTo(6);
            assertThat(fleet.rejections()).isZero();
        }
    }

    private static void assertTakeTurns(List<Jvm> jvms, Setup setup, String key) {
        try (Observer fleet = new Observer(jvms, setup)) {
            fleet.addCallersEverywhere(12, key);

            Map<Jvm, Long> calls = fleet.handOver(HAND_OVERS, 6).stream().collect(groupingBy(Call::jvm, counting()));

            fleet.drain();
            System.out.println("Calls of the released JVM and the new one: "
                    + jvms.stream().map(calls::get).toList());
            assertThat(fleet.peak()).isEqualTo(6);
            assertThat(calls.values())
                    .hasSize(2)
                    .allSatisfy(part -> assertThat(part).isGreaterThan(HAND_OVERS / 5));
        }
    }
}
