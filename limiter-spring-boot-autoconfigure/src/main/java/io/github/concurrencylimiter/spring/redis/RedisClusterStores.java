package io.github.concurrencylimiter.spring.redis;

import io.github.concurrencylimiter.redis.RedisPermits;
import io.github.concurrencylimiter.spi.PermitStore;
import io.github.concurrencylimiter.spring.configuration.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.support.ClusterStores;
import io.github.concurrencylimiter.spring.support.LimiterSetupException;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.cluster.RedisClusterClient;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.util.StringUtils;

/** Connects to Redis when the first limiter needs it, and releases the leases when the application stops. */
public final class RedisClusterStores implements ClusterStores, AutoCloseable {

    public static final String BEAN_NAME = "concurrencyLimiterRedis";

    private static final String SETTINGS = "concurrency-limiter.redis.";

    private final ConcurrencyLimiterProperties.Redis settings;
    private final ConfigurableListableBeanFactory beans;
    private volatile @Nullable RedisPermits permits;

    public RedisClusterStores(ConcurrencyLimiterProperties.Redis settings, ConfigurableListableBeanFactory beans) {
        this.settings = settings;
        this.beans = beans;
    }

    @Override
    public synchronized PermitStore storeFor(String limiterName, int outageMaxConcurrent) {
        RedisPermits redis = permits == null ? connect(limiterName) : permits;
        permits = redis;
        return redis.storeFor(limiterName, outageMaxConcurrent);
    }

    @Override
    public boolean isReachable() {
        RedisPermits redis = permits;
        return redis != null && redis.isReachable();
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
        RedisPermits.Builder builder =
                StringUtils.hasText(url) ? checked("url", () -> RedisPermits.builder(url)) : onClientBean(limiterName);
        checked("lease", () -> builder.lease(settings.lease()));
        checked("timeout", () -> builder.timeout(settings.timeout()));
        checked("key-prefix", () -> builder.keyPrefix(settings.keyPrefix()));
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

    private RedisPermits.Builder onClientBean(String limiterName) {
        String needsRedis = "The limiter '" + limiterName + "' has scope: cluster, but " + SETTINGS + "url is not set";
        NamedBeanHolder<AbstractRedisClient> client;
        try {
            client = beans.resolveNamedBean(AbstractRedisClient.class);
        } catch (NoUniqueBeanDefinitionException several) {
            throw new LimiterSetupException(
                    needsRedis + ", and there are several Lettuce clients: " + several.getBeanNamesFound() + ".",
                    "Set the url, or mark one of those beans @Primary.");
        } catch (NoSuchBeanDefinitionException none) {
            throw new LimiterSetupException(
                    needsRedis + ".",
                    "Set it, for example to redis://localhost:6379, or declare a Lettuce RedisClient or "
                            + "RedisClusterClient bean. The spring.data.redis settings are not used.");
        }
        // So that the client is still there to release the leases when the application stops.
        beans.registerDependentBean(client.getBeanName(), BEAN_NAME);
        return client.getBeanInstance() instanceof RedisClusterClient cluster
                ? RedisPermits.builder(cluster)
                : RedisPermits.builder((RedisClient) client.getBeanInstance());
    }
}
