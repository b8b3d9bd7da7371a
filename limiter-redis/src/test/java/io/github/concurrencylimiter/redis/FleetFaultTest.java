package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.redis.Fixtures.LONG_LEASE;
import static io.github.concurrencylimiter.redis.Observer.NO_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.fixtures.DelayingProxy;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.redis.Observer.Setup;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three busy JVMs on a Redis that fails. Leases outlast the test, so capacity has to return by release. */
@NeedsRedis
@Tag("stress")
class FleetFaultTest {

    private static final int LIMIT = 5;

    private RedisServer server;
    private DelayingProxy proxy;
    private Observer fleet;

    @BeforeEach
    void reservePort(@TempDir Path directory) {
        server = new RedisServer(directory);
    }

    @AfterEach
    void noCallerHangsAndFullCapacityReturns() throws IOException {
        try (RedisServer redis = server;
                DelayingProxy between = proxy;
                Observer observer = fleet) {
            observer.handOver(30, LIMIT);
            observer.drain();
            assertThat(observer.peak()).isEqualTo(LIMIT);
            redis.awaitEmpty();
        }
    }

    private void startCalling(String url) {
        fleet = new Observer(Jvm.three(), new Setup(url, false, LONG_LEASE, Duration.ofSeconds(1), LIMIT, 2));
        fleet.addCallersEverywhere(3, NO_KEY);
        fleet.addCallersEverywhere(1, "acme");
    }

    private void startBusy() throws IOException {
        startCalling(server.start().url());
        fleet.handOver(10, LIMIT);
    }

    /** The calls that ran end during the fault, so their releases fail. */
    private void expectOutage() {
        fleet.finishAtOnce(true);
        fleet.awaitFromAll("rejected UNAVAILABLE");
        fleet.finishAtOnce(false);
    }

    @Test
    void downAtTheStartAndThenRestartedEmpty() throws IOException {
        startCalling(server.url());
        expectOutage();
        fleet.awaitState("reachable=false,lost=0");
        assertThat(fleet.peak()).isZero();

        server.start();
        fleet.awaitState("reachable=true,lost=0");
        fleet.handOver(10, LIMIT);

        server.close();
        expectOutage();
        server.start();
    }

    @Test
    void silent() throws IOException {
        startBusy();
        server.signal("STOP");
        expectOutage();
        fleet.awaitState("reachable=false,lost=0");
        server.signal("CONT");
    }

    @Test
    void flushedOfScripts() throws IOException {
        startBusy();
        for (int i = 0; i < 10; i++) {
            server.ok("SCRIPT FLUSH");
            fleet.handOver(3, LIMIT);
        }
        fleet.awaitState("reachable=true,lost=0");
    }

    @Test
    void outOfMemoryStillAdmitsCalls() throws IOException {
        startBusy();
        server.ok("CONFIG SET maxmemory 1");
        assertThat(server.cli("SET any thing")).singleElement().asString().startsWith("OOM");
        server.ok("SCRIPT FLUSH");
    }

    @Test
    void readOnly() throws IOException {
        startBusy();
        // Of itself, so that it never finds a primary and keeps its data.
        server.ok("REPLICAOF 127.0.0.1 " + server.port());
        expectOutage();
        fleet.awaitState("reachable=false,lost=0");
        server.ok("REPLICAOF NO ONE");
    }

    @Test
    void repliesDroppedOnConnectionsThatStayOpen() throws IOException {
        proxy = new DelayingProxy(server.start(), Duration.ofMillis(1));
        startCalling(proxy.url());
        fleet.handOver(10, LIMIT);
        proxy.dropReplies();
        expectOutage();
    }
}
