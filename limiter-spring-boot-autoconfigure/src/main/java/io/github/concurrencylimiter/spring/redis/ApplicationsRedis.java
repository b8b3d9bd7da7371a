package io.github.concurrencylimiter.spring.redis;

import io.github.concurrencylimiter.redis.RedisPermits;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.cluster.RedisClusterClient;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Reaches Redis as the application does: by its Lettuce client, or that of its connection factory, or else by its
 * settings. Where a bean says something that cannot be followed, the start stops, since a guess could give each JVM a
 * limit of its own.
 */
final class ApplicationsRedis {

    private final ConfigurableApplicationContext context;
    private final ConfigurableListableBeanFactory beans;
    private final String limiterName;

    ApplicationsRedis(ConfigurableApplicationContext context, String limiterName) {
        this.context = context;
        this.beans = context.getBeanFactory();
        this.limiterName = limiterName;
    }

    RedisPermits connect(Function<RedisPermits.Builder, RedisPermits> build) {
        Optional<RedisPermits.Builder> onBean = unique(AbstractRedisClient.class)
                .map(client -> builderOn(client.getBeanInstance(), client.getBeanName()))
                .or(() -> SpringDataRedis.type(SpringDataRedis.FACTORY, beans)
                        .flatMap(this::unique)
                        .flatMap(this::builderOnFactory));
        if (onBean.isPresent()) {
            return build.apply(onBean.get());
        }
        SpringDataRedis.detailsBesideTheSettings(beans).ifPresent(details -> {
            throw notLettuce(details);
        });
        // The limiter makes a copy of a client, so this one is needed no longer than that takes.
        try (AbstractRedisClient client = SettingsAddress.find(context)
                .orElseThrow(() -> mistake("neither is spring.data.redis", "set spring.data.redis.url"))
                .newClient()) {
            return build.apply(builderOn(client));
        }
    }

    /** Empty for Boot's own Jedis factory, which says no more than the settings. */
    private Optional<RedisPermits.Builder> builderOnFactory(NamedBeanHolder<?> factory) {
        String name = factory.getBeanName();
        if (SpringDataRedis.isMadeByBoot(beans, name, "Jedis")) {
            return Optional.empty();
        }
        return Optional.of(builderOn(
                SpringDataRedis.clientOf(factory.getBeanInstance(), beans).orElseThrow(() -> notLettuce(name)), name));
    }

    private RedisPermits.Builder builderOn(AbstractRedisClient client, String beanName) {
        try {
            return builderOn(client);
        } catch (IllegalArgumentException hasNoUri) {
            throw mistake(
                    "the bean '" + beanName + "' does not say which server is the primary",
                    "declare a Lettuce RedisClient bean with its URI");
        }
    }

    private static RedisPermits.Builder builderOn(AbstractRedisClient client) {
        return client instanceof RedisClusterClient cluster
                ? RedisPermits.builder(cluster)
                : RedisPermits.builder((RedisClient) client);
    }

    private <T> Optional<NamedBeanHolder<T>> unique(Class<T> type) {
        try {
            return Optional.of(beans.resolveNamedBean(type));
        } catch (NoUniqueBeanDefinitionException several) {
            throw mistake(
                    "several beans could say where Redis is: " + several.getBeanNamesFound(),
                    "mark one of those beans @Primary");
        } catch (NoSuchBeanDefinitionException none) {
            return Optional.empty();
        }
    }

    private LimiterSetupException notLettuce(String beanName) {
        return mistake(
                "the bean '" + beanName + "', which says where Redis is, has no Lettuce client to follow",
                "declare a Lettuce RedisClient or RedisClusterClient bean");
    }

    private LimiterSetupException mistake(String problem, String otherRemedy) {
        return new LimiterSetupException(
                "The limiter '" + limiterName
                        + "' has scope: cluster, but concurrency-limiter.redis.url is not set, and " + problem + ".",
                "Set that url, or " + otherRemedy + ".");
    }
}
