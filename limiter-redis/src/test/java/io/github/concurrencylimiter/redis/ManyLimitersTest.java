package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.PATIENCE;
import static io.github.concurrencylimiter.fixtures.Eventually.await;
import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.redis.Fixtures.LONG_LEASE;
import static io.github.concurrencylimiter.redis.Fixtures.connect;
import static io.github.concurrencylimiter.redis.Fixtures.shared;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What limiters that share one connection do to one another. */
@NeedsRedis
class ManyLimitersTest {

    private static final String SPIN = """
            local function now() local time = redis.call('TIME') return time[1] * 1000 + time[2] / 1000 end
            local stop = now() + 100
            while now() < stop do end""";

    private RedisServer server;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        server = new RedisServer(directory).start();
    }

    @AfterEach
    void nothingLeaked() {
        try (RedisServer stopped = server) {
            stopped.awaitEmpty();
        }
    }

    @Test
    @Tag("slow")
    void burstThatTakesRedisLongerThanTheTimeoutIsNoOutage() throws IOException {
        int callsEach = 400;
        try (RedisPermits redis = RedisPermits.builder(server.url())
                .lease(LONG_LEASE)
                .timeout(Duration.ofSeconds(1))
                .build()) {
            List<ConcurrencyLimiter> limiters = IntStream.range(0, 150)
                    .mapToObj(
                            number -> shared(redis, "burst" + number, callsEach).build())
                    .toList();
            // Redis now serves this connection only between scripts of 100 ms, as if it were far slower.
            Process busy = new ProcessBuilder(
                            "redis-cli", "-h", "127.0.0.1", "-p", "" + server.port(), "-r", "40", "EVAL", SPIN, "0")
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();

            List<CompletableFuture<Permit>> calls = limiters.stream()
                    .flatMap(limiter -> Stream.generate(limiter::acquireAsync).limit(callsEach))
                    .toList();

            assertThat(CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new)))
                    .succeedsWithin(PATIENCE.multipliedBy(10));
            busy.destroyForcibly();
            calls.forEach(call -> call.join().close());
            await().atMost(PATIENCE.multipliedBy(10)).until(() -> server.keys().isEmpty());
        }
    }

    /** A loaded machine only lowers the count. */
    @Test
    void waitingLimitersPollLittleAndStillHearOfEachPermit() {
        try (RedisPermits here = connect(server.url());
                RedisPermits there = connect(server.url())) {
            List<Permit> held = limiters(there).map(Limiter::acquire).toList();
            List<CompletableFuture<Permit>> waiting =
                    limiters(here).map(Limiter::acquireAsync).toList();
            eventually(() -> assertThat(server.cli("KEYS *:line")).hasSize(held.size()));

            long start = System.nanoTime();
            long before = server.scriptsRun();
            // More than the one further claim that each limiter sends after its first refusal.
            int scripts = held.size() + 40;
            eventually(() -> assertThat(server.scriptsRun()).isGreaterThan(before + scripts));
            assertThat(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start)).isGreaterThan(800);

            held.forEach(Permit::close);
            waiting.forEach(call -> assertThat(call).succeedsWithin(PATIENCE));
            waiting.forEach(call -> call.join().close());
        }
    }

    /** Half of them wait for a key's share. */
    private static Stream<Limiter> limiters(RedisPermits redis) {
        return IntStream.range(0, 20).mapToObj(number -> {
            ConcurrencyLimiter limiter = shared(redis, "idle" + number, 1)
                    .maxConcurrentPerKey(1)
                    .queueSize(1)
                    .build();
            return number % 2 == 0 ? limiter : limiter.forKey("acme");
        });
    }
}
