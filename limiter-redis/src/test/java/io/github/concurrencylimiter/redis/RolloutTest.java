package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.redis.Fixtures.LONG_LEASE;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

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

            server.awaitEmpty();
        } finally {
            released.process.destroyForcibly();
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
