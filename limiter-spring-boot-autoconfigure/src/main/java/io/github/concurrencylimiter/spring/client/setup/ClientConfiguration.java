package io.github.concurrencylimiter.spring.client.setup;

import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Role;

/** The beans behind {@code clients}. None depends on a setting, so AOT processing freezes none. */
@Configuration(proxyBeanMethods = false)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
@ImportRuntimeHints(ClientLibrary.Hints.class)
public final class ClientConfiguration {

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Customizers concurrencyLimiterClientCustomizers(ConfigurableListableBeanFactory beans) {
        return new Customizers(beans);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ClientBeans concurrencyLimiterClientBeans(ConfigurableListableBeanFactory beans) {
        return new ClientBeans(beans);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    ClientTable concurrencyLimiterClients(
            ConcurrencyLimiterProperties properties, ObjectProvider<LimiterCatalog> catalog) {
        return new ClientTable(properties, catalog::getObject);
    }
}
