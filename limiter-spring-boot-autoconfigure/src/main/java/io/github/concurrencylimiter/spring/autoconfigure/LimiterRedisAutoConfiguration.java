package io.github.concurrencylimiter.spring.autoconfigure;

import io.github.concurrencylimiter.redis.RedisPermits;
import io.github.concurrencylimiter.spring.redis.RedisClusterStores;
import io.github.concurrencylimiter.spring.redis.RedisHints;
import io.github.concurrencylimiter.spring.redis.SpringDataRedis;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;

/** Redis, for limiters with cluster scope. With no such limiter, nothing connects. */
@AutoConfiguration
@ConditionalOnClass(RedisPermits.class)
@ImportRuntimeHints(RedisHints.class)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
public final class LimiterRedisAutoConfiguration {

    @Bean(RedisClusterStores.BEAN_NAME)
    @Lazy
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    RedisClusterStores concurrencyLimiterRedis(
            ConcurrencyLimiterProperties properties, ConfigurableApplicationContext context) {
        return new RedisClusterStores(properties.redis(), context);
    }

    @Bean
    @ConditionalOnClass(name = "redis.clients.jedis.Jedis")
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    SmartInitializingSingleton concurrencyLimiterJedisCheck(ConfigurableApplicationContext context) {
        return () -> SpringDataRedis.requireChoiceOfClient(context);
    }
}
