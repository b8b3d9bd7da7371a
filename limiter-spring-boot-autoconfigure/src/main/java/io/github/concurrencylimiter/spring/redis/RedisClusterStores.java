package io.github.concurrencylimiter.spring.redis;

import io.github.concurrencylimiter.redis.RedisPermits;
import io.github.concurrencylimiter.spi.PermitStore;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.registry.ClusterStores;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.cluster.RedisClusterClient;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.config.NamedBeanHolder;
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
    private volatile @Nullable AbstractRedisClient ownClient;
    private volatile @Nullable RedisPermits permits;

    public RedisClusterStores(ConcurrencyLimiterProperties.Redis settings, ConfigurableApplicationContext context) {
        this.settings = settings;
        this.context = context;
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
        AbstractRedisClient client = ownClient;
        if (client != null) {
            client.shutdown();
        }
    }

    private RedisPermits connect(String limiterName) {
        String url = settings.url();
        RedisPermits.Builder builder =
                StringUtils.hasText(url) ? checked("url", () -> RedisPermits.builder(url)) : onClient(limiterName);
        checked("lease", () -> builder.lease(settings.lease()));
        checked("timeout", () -> builder.timeout(settings.timeout()));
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

    private RedisPermits.Builder onClient(String limiterName) {
        String needsRedis = "The limiter '" + limiterName + "' has scope: cluster, but " + SETTINGS + "url is not set";
        AbstractRedisClient client = clientBean(needsRedis).orElseGet(() -> newClient(needsRedis));
        return client instanceof RedisClusterClient cluster
                ? RedisPermits.builder(cluster)
                : RedisPermits.builder((RedisClient) client);
    }

    private Optional<AbstractRedisClient> clientBean(String needsRedis) {
        try {
            NamedBeanHolder<AbstractRedisClient> client =
                    context.getBeanFactory().resolveNamedBean(AbstractRedisClient.class);
            // So that the client is still there to release the leases when the application stops.
            context.getBeanFactory().registerDependentBean(client.getBeanName(), BEAN_NAME);
            return Optional.of(client.getBeanInstance());
        } catch (NoUniqueBeanDefinitionException several) {
            throw new LimiterSetupException(
                    needsRedis + ", and there are several Lettuce clients: " + several.getBeanNamesFound() + ".",
                    "Set the url, or mark one of those beans @Primary.");
        } catch (NoSuchBeanDefinitionException none) {
            return Optional.empty();
        }
    }

    private AbstractRedisClient newClient(String needsRedis) {
        AbstractRedisClient client = ApplicationsRedis.find(context)
                .orElseThrow(() -> new LimiterSetupException(
                        needsRedis + ", and neither is spring.data.redis.",
                        "Set one of them, for example spring.data.redis.url=redis://localhost:6379, or declare a "
                                + "Lettuce RedisClient or RedisClusterClient bean."))
                .newClient();
        ownClient = client;
        return client;
    }
}
