package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.PATIENCE;
import static io.github.concurrencylimiter.redis.Fixtures.connect;
import static io.github.concurrencylimiter.redis.Fixtures.shared;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.fixtures.DelayingProxy;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.io.TempDir;

/** Only JDK 21 to 23 pin a virtual thread that blocks inside a monitor. .ci/run has a step for this test. */
@NeedsRedis
@EnabledForJreRange(min = JRE.JAVA_21, max = JRE.JAVA_23)
class VirtualThreadsTest {

    private static final int THREADS = 200;
    private static final int CALLS_EACH = 24;

    /** On a thread of its own, since after a freeze even closing would wait for ever. */
    @Test
    @Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void noCallBlocksWhileItsThreadIsPinned(@TempDir Path directory) throws Exception {
        Executor virtual = (Executor)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Path recorded = directory.resolve("pinned.jfr");
        try (RedisServer server = new RedisServer(directory).start();
                DelayingProxy network = new DelayingProxy(server, Duration.ofMillis(2));
                RedisPermits here = connect(network.url());
                RedisPermits there = connect(network.url());
                Recording recording = new Recording()) {
            List<ConcurrencyLimiter> limiters = List.of(limiter(here), limiter(there));
            // Loading a class pins a thread too, so the first round is not recorded.
            callFromEveryThread(limiters, virtual);
            recording.enable("jdk.VirtualThreadPinned").withoutThreshold().withStackTrace();
            recording.start();

            callFromEveryThread(limiters, virtual);

            CompletableFuture.runAsync(VirtualThreadsTest::blockInsideAMonitor, virtual)
                    .join();
            recording.dump(recorded);
            assertThat(RecordingFile.readAllEvents(recorded))
                    .map(event -> event.getStackTrace().getFrames().stream()
                            .map(frame -> frame.getMethod().getType().getName() + "."
                                    + frame.getMethod().getName())
                            .toList())
                    .as("only the one that shows that pinning is reported")
                    .singleElement()
                    .asString()
                    .contains("blockInsideAMonitor");
            for (ConcurrencyLimiter limiter : limiters) {
                assertThat(limiter.stats().rejected(Reason.TIMEOUT)).isPositive();
                assertThat(limiter.stats().admitted()).isGreaterThanOrEqualTo(THREADS * CALLS_EACH / 2);
                Fixtures.assertIdle(limiter, server);
            }
        }
    }

    private static ConcurrencyLimiter limiter(RedisPermits redis) {
        return shared(redis, "partner", 40)
                .maxConcurrentPerKey(2)
                .queueSize(THREADS)
                .queueSizePerKey(THREADS)
                .queueTimeout(Duration.ofHours(1))
                .build();
    }

    private static void callFromEveryThread(List<ConcurrencyLimiter> limiters, Executor virtual) {
        CompletableFuture<?>[] callers = IntStream.range(0, THREADS)
                .mapToObj(caller -> CompletableFuture.runAsync(() -> call(limiters.get(caller % 2), caller), virtual))
                .toArray(CompletableFuture<?>[]::new);
        assertThat(CompletableFuture.allOf(callers)).succeedsWithin(PATIENCE.multipliedBy(5));
    }

    private static void call(ConcurrencyLimiter limiter, int caller) {
        for (int call = 0; call < CALLS_EACH; call++) {
            Limiter view = call % 3 == 0 ? limiter : limiter.forKey((caller + call) % 25);
            (call % 2 == 0 ? view : view.withMaxWait(Duration.ofMillis(1))).run(VirtualThreadsTest::work, late -> {});
        }
    }

    private static synchronized void blockInsideAMonitor() {
        work();
    }

    private static void work() {
        LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
    }
}
