package io.github.concurrencylimiter.spring.autoconfigure;

import io.github.concurrencylimiter.spring.jdbc.LimitedDataSources;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;

/** Limits the connections of the beans that {@code concurrency-limiter.data-sources} names. */
@AutoConfiguration(after = ConcurrencyLimiterAutoConfiguration.class)
@ConditionalOnClass(DataSource.class)
@ConditionalOnBean(LimiterCatalog.class)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
public final class LimiterDataSourceAutoConfiguration {

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LimitedDataSources concurrencyLimiterDataSources(ConfigurableListableBeanFactory beans) {
        return new LimitedDataSources(beans);
    }
}
