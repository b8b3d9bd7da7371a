package io.github.concurrencylimiter.spring.autoconfigure;

import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.registry.UnusedShares;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Bean;

/** The warning of an unused share per key. It stands alone so that test slices, which lack most beans, leave it out. */
@AutoConfiguration(after = ConcurrencyLimiterAutoConfiguration.class)
@ConditionalOnBean(LimiterCatalog.class)
public final class UnusedSharesAutoConfiguration {

    @Bean
    UnusedShares concurrencyLimiterUnusedShares(
            ConcurrencyLimiterProperties properties, ConfigurableListableBeanFactory beans, StartupMistakes warnings) {
        return new UnusedShares(properties, beans, warnings);
    }
}
