package io.github.concurrencylimiter.spring.autoconfigure;

import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.registry.SettingsRefresh;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.context.annotation.Bean;

/** Applies a refresh of the settings, where the application has Spring Cloud. */
@AutoConfiguration(after = ConcurrencyLimiterAutoConfiguration.class)
@ConditionalOnClass(EnvironmentChangeEvent.class)
@ConditionalOnBean(LimiterCatalog.class)
public final class LimiterRefreshAutoConfiguration {

    @Bean
    SettingsRefresh concurrencyLimiterRefresh(
            ConfigurableListableBeanFactory beans, LimiterCatalog catalog, ConcurrencyLimiterProperties properties) {
        return new SettingsRefresh(beans, catalog, properties);
    }
}
