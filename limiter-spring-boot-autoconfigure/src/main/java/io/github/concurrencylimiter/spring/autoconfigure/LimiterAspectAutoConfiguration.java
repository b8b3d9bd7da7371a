package io.github.concurrencylimiter.spring.autoconfigure;

import io.github.concurrencylimiter.spring.method.CacheOrder;
import io.github.concurrencylimiter.spring.method.LimiterAspect;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;

/** Limits annotated methods, and those that {@code concurrency-limiter.pointcuts} select. */
@AutoConfiguration
public final class LimiterAspectAutoConfiguration {

    private static final String ASPECT = "concurrencyLimiterAspect";

    /** Makes the aspect only now, when the post-processors before this one have added their property sources. */
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static BeanFactoryPostProcessor concurrencyLimiterAspectInstaller() {
        return beans -> beans.getBean(ASPECT, LimiterAspect.class).install(beans);
    }

    @Bean(ASPECT)
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LimiterAspect concurrencyLimiterAspect(ConfigurableListableBeanFactory beans, Environment environment) {
        return new LimiterAspect(beans, environment);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor concurrencyLimiterAdvisor(LimiterAspect aspect) {
        return aspect.annotationAdvisor();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static CacheOrder concurrencyLimiterCacheOrder(LimiterAspect aspect) {
        return aspect.cacheOrder();
    }
}
