package io.github.concurrencylimiter.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.spi.PermitStore;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

final class Fixtures {

    /** Longer than any test waits, so that no test passes because something has expired. */
    static final Duration LONG_LEASE = Duration.ofMinutes(10);

    private Fixtures() {}

    /** Settings under which neither a lease nor a place in line expires, and no command times out. */
    static RedisPermits.Builder patient(RedisPermits.Builder builder) {
        return builder.lease(LONG_LEASE).timeout(Duration.ofMinutes(1));
    }

    static RedisPermits connect(String url) {
        return patient(RedisPermits.builder(url)).build();
    }

    static ConcurrencyLimiter.Builder shared(RedisPermits redis, String name, int limit) {
        return shared(redis.storeFor(name), name, limit);
    }

    static ConcurrencyLimiter.Builder shared(PermitStore store, String name, int limit) {
        return ConcurrencyLimiter.builder(name).maxConcurrent(limit).permitStore(store);
    }

    /** Null if a call is admitted. */
    static Rejection.Reason refusalBy(Limiter limiter) {
        return limiter.call(() -> null, Rejection::reason);
    }

    /** Shows that nothing leaked: the whole limit can be taken, and then Redis is left empty. */
    static void assertIdle(ConcurrencyLimiter limiter, RedisServer server) {
        server.awaitEmpty();
        assertThat(limiter.stats().running()).isZero();
        assertThat(limiter.stats().waiting()).isZero();
        List<Permit> all =
                Stream.generate(limiter::acquire).limit(limiter.stats().limit()).toList();
        all.forEach(Permit::close);
        server.awaitEmpty();
    }

    /** A key as Redis knows it. */
    static String digestOf(String key) {
        return "#" + Layout.digest("SHA-256", key);
    }

    static void daemon(Runnable task) {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
    }
}
