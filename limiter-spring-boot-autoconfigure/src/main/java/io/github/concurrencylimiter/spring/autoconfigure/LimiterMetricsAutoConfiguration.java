package io.github.concurrencylimiter.spring.autoconfigure;

import io.github.concurrencylimiter.spring.metrics.LimiterMeters;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.config.MeterFilter;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** The meters. A plain binder needs no ordering against Boot's metrics, whose packages differ between Boot 3 and 4. */
@AutoConfiguration(after = ConcurrencyLimiterAutoConfiguration.class)
@ConditionalOnClass(MeterBinder.class)
@ConditionalOnBean(LimiterCatalog.class)
public final class LimiterMetricsAutoConfiguration {

    @Bean
    LimiterMeters concurrencyLimiterMeters(LimiterCatalog catalog) {
        return new LimiterMeters(catalog);
    }

    @Bean
    static MeterFilter concurrencyLimiterEventCountersFilter() {
        return LimiterMeters.withoutEventCounters();
    }
}
