package io.github.concurrencylimiter.spring.autoconfigure;

import io.github.concurrencylimiter.spring.metrics.ObservationEvents;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Events in traces. The registry is looked up late, as the package of its configuration differs between Boot 3 and 4. */
@AutoConfiguration(after = ConcurrencyLimiterAutoConfiguration.class)
@ConditionalOnClass(ObservationRegistry.class)
@ConditionalOnBean(LimiterCatalog.class)
public final class LimiterObservationAutoConfiguration {

    @Bean
    SmartInitializingSingleton concurrencyLimiterObservationEvents(
            LimiterCatalog catalog, ObjectProvider<ObservationRegistry> registries) {
        return () -> registries.ifUnique(registry -> {
            ObservationEvents events = new ObservationEvents(registry);
            catalog.entries().forEach(entry -> entry.control().addListener(events));
        });
    }
}
