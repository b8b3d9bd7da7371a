package io.github.concurrencylimiter.spring.autoconfigure;

import io.github.concurrencylimiter.spring.endpoint.LimitersEndpoint;
import io.github.concurrencylimiter.spring.endpoint.RequestChecks;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** The {@code concurrencylimiters} endpoint, where the application has Actuator and exposes it. */
@AutoConfiguration(after = ConcurrencyLimiterAutoConfiguration.class)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnAvailableEndpoint(LimitersEndpoint.class)
@ConditionalOnBean(LimiterCatalog.class)
public final class LimiterEndpointAutoConfiguration {

    @Bean
    LimitersEndpoint concurrencyLimitersEndpoint(LimiterCatalog catalog) {
        return new LimitersEndpoint(catalog);
    }

    @Bean
    RequestChecks concurrencyLimiterRequestChecks() {
        return new RequestChecks();
    }
}
