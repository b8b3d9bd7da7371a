package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.redis.Fixtures.LONG_LEASE;
import static io.github.concurrencylimiter.redis.Observer.NO_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.redis.Deployments.Monitored;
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

/** Three JVMs on Sentinel and on Redis Cluster, whose primary is killed while their calls run. */
@NeedsRedis
@Tag("stress")
class FailoverTest {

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
    void sentinelPromotesAReplica() throws IOException {
        Monitored monitored = deployments.sentinel();

        try (Observer fleet = busyFleet(monitored.url(), false)) {
            killOnceReplicated(fleet, monitored.primary(), monitored.replica());
            monitored.sentinel().ok("SENTINEL SET main down-after-milliseconds 1000");
            assertGoesOn(fleet, monitored.replica());
        }
    }

    @Test
    void clusterPromotesAReplica() throws IOException {
        List<RedisServer> nodes = deployments.cluster();

        try (Observer fleet = busyFleet(nodes.get(0).url(), true)) {
            RedisServer primary = Deployments.ownerAmong(nodes);
            RedisServer replica = nodes.get(3);
            Deployments.replicate(replica, primary);

            killOnceReplicated(fleet, primary, replica);
            replica.ok("CLUSTER FAILOVER TAKEOVER");
            assertGoesOn(fleet, replica);
        }
    }

    private static Observer busyFleet(String url, boolean cluster) {
        Observer fleet = new Observer(Jvm.three(), new Setup(url, cluster, LONG_LEASE, Duration.ofSeconds(1), 5, 2));
        fleet.addCallersEverywhere(3, NO_KEY);
        fleet.addCallersEverywhere(1, "}{acme}");
        fleet.handOver(30, 5);
        return fleet;
    }

    /** A lease that the replica has not got yet would be lost, which the promise allows and this test does not. */
    private static void killOnceReplicated(Observer fleet, RedisServer primary, RedisServer replica) {
        String leases = "concurrency-limiter:v1:{" + fleet.name + "}:leases";
        String offset = primary.cli("ROLE").get(1);
        eventually(() ->
                assertThat(Long.parseLong(replica.cli("ROLE").get(4))).isGreaterThanOrEqualTo(Long.parseLong(offset)));
        assertThat(replica.keys()).contains(leases);
        primary.close();
    }

    private static void assertGoesOn(Observer fleet, RedisServer promoted) {
        fleet.handOver(30, 5);
        fleet.awaitState("reachable=true,lost=0");
        fleet.drain();
        assertThat(fleet.peak()).isEqualTo(5);
        assertThat(fleet.peak("}{acme}")).isBetween(1, 2);
        promoted.awaitEmpty();
    }
}
