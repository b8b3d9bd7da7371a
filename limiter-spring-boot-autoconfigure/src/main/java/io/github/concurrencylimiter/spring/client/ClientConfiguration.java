package io.github.concurrencylimiter.spring.client;

import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.registry.LimitedMethodIndex;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Role;

/** The beans behind {@code clients}. None depends on a setting, so AOT processing freezes none. Not API. */
@Configuration(proxyBeanMethods = false)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
@ImportRuntimeHints(BootBuilders.Hints.class)
public final class ClientConfiguration {

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static BootBuilders concurrencyLimiterBootBuilders(ConfigurableListableBeanFactory beans) {
        return new BootBuilders(beans);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    ClientTable concurrencyLimiterClients(
            ConcurrencyLimiterProperties properties, ObjectProvider<LimiterCatalog> catalog) {
        return new ClientTable(properties, catalog::getObject);
    }

    @Bean
    ClientChecks concurrencyLimiterClientChecks(
            ConcurrencyLimiterProperties properties,
            ClientTable table,
            BootBuilders builders,
            ObjectProvider<LimitedMethodIndex> methods,
            StartupMistakes warnings) {
        return new ClientChecks(properties, table, builders, methods, warnings);
    }
}
