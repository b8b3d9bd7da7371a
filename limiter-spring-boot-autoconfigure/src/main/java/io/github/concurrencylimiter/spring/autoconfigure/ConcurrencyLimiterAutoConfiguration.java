package io.github.concurrencylimiter.spring.autoconfigure;

import io.github.concurrencylimiter.spring.diagnostics.SettingOrigins;
import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.registry.ClusterStores;
import io.github.concurrencylimiter.spring.registry.ConfiguredLimiters;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.registry.StartupLog;
import io.github.concurrencylimiter.spring.settings.AdviceSettings;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.settings.SettingsReader;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;

/** The settings and the registry of limiters. */
@AutoConfiguration
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
@RegisterReflectionForBinding(ConcurrencyLimiterProperties.class)
public final class ConcurrencyLimiterAutoConfiguration {

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static SettingOrigins concurrencyLimiterSettingOrigins() {
        return new SettingOrigins(ConcurrencyLimiterProperties.class);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    ConcurrencyLimiterProperties concurrencyLimiterProperties(
            ConfigurableListableBeanFactory beans, SettingOrigins origins) {
        return SettingsReader.read(beans, origins);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    LimiterCatalog concurrencyLimiterRegistry(
            ConcurrencyLimiterProperties properties,
            ConfigurableListableBeanFactory beans,
            ObjectProvider<ClusterStores> stores) {
        LimiterCatalog catalog = new LimiterCatalog(beans);
        ConfiguredLimiters.addTo(catalog, properties, stores, beans);
        return catalog;
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    StartupMistakes concurrencyLimiterStartupMistakes(ConcurrencyLimiterProperties properties) {
        return new StartupMistakes(properties.strict());
    }

    @Bean
    SmartInitializingSingleton concurrencyLimiterLateSettings(
            ObjectProvider<AdviceSettings> advice, ConcurrencyLimiterProperties properties, StartupMistakes mistakes) {
        return () -> advice.ifAvailable(early -> early.requireSameIn(properties, mistakes));
    }

    @Bean
    StartupLog concurrencyLimiterStartupLog(ConcurrencyLimiterProperties properties, LimiterCatalog catalog) {
        return new StartupLog(properties, catalog);
    }
}
