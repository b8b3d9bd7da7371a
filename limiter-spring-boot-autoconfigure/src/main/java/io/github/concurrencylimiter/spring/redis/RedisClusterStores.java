package io.github.concurrencylimiter.spring.redis;

import io.github.concurrencylimiter.redis.RedisPermits;
import io.github.concurrencylimiter.spi.PermitStore;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.registry.ClusterStores;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.util.StringUtils;

/** Connects to Redis when the first limiter needs it, and releases the leases when the application has stopped. */
@RegisterReflectionForBinding(DataRedisSettings.class)
public final class RedisClusterStores implements ClusterStores, AutoCloseable {

    public static final String BEAN_NAME = "concurrencyLimiterRedis";

    private static final String SETTINGS = "concurrency-limiter.redis.";

    private final ConcurrencyLimiterProperties.Redis settings;
    private final ConfigurableApplicationContext context;
    private final Lock connecting = new ReentrantLock();
    private volatile @Nullable RedisPermits permits;

    public RedisClusterStores(ConcurrencyLimiterProperties.Redis settings, ConfigurableApplicationContext context) {
        this.settings = settings;
        this.context = context;
    }

    @Override
    public PermitStore storeFor(String limiterName, int outageMaxConcurrent) {
        connecting.lock();
        try {
            RedisPermits redis = permits == null ? connect(limiterName) : permits;
            permits = redis;
            return storeIn(redis, limiterName, outageMaxConcurrent);
        } finally {
            connecting.unlock();
        }
    }

    private static PermitStore storeIn(RedisPermits redis, String limiterName, int outageMaxConcurrent) {
        try {
            return redis.storeFor(limiterName, outageMaxConcurrent);
        } catch (IllegalStateException evicts) {
            throw new LimiterSetupException(
                    String.valueOf(evicts.getMessage()).replace("allowEviction", SETTINGS + "allow-eviction"),
                    "If that Redis is a cache, name another in " + SETTINGS + "url.");
        }
    }

    @Override
    public boolean isReachable(String limiterName) {
        RedisPermits redis = permits;
        return redis != null && redis.isReachable(limiterName);
    }

    @Override
    public long lostLeases(String limiterName) {
        RedisPermits redis = permits;
        return redis == null ? 0 : redis.lostLeases(limiterName);
    }

    @Override
    public void close() {
        RedisPermits redis = permits;
        if (redis != null) {
            redis.close();
        }
    }

    private RedisPermits connect(String limiterName) {
        String url = settings.url();
        return StringUtils.hasText(url)
                ? build(checked("url", () -> RedisPermits.builder(url)))
                : new ApplicationsRedis(context, limiterName).connect(this::build);
    }

    private RedisPermits build(RedisPermits.Builder builder) {
        checked("lease", () -> builder.lease(settings.lease()));
        checked("timeout", () -> builder.timeout(settings.timeout()));
        builder.allowEviction(settings.allowEviction());
        checked("key-prefix", () -> builder.keyPrefix(settings.keyPrefix()));
        context.addApplicationListener(event -> {
            // Any bean may make limited calls while it is destroyed. A child context's closing is heard here too.
            if (event instanceof ContextClosedEvent closed
                    && closed.getApplicationContext().equals(context)) {
                ShutdownOrder.closeLast(context.getBeanFactory(), BEAN_NAME);
            }
        });
        return checked("timeout", builder::build);
    }

    private static <T> T checked(String setting, Supplier<T> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException invalid) {
            String problem = String.valueOf(invalid.getMessage()).replace("Redis keyPrefix", "Redis key-prefix");
            throw new LimiterSetupException(problem + ".", "Correct " + SETTINGS + setting + ".");
        }
    }
}
