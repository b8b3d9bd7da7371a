package io.github.concurrencylimiter.spring.configuration;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Binds the settings. */
final class SettingsReader {

    private SettingsReader() {}

    static ConcurrencyLimiterProperties read(Environment environment) {
        return Binder.get(environment)
                .bindOrCreate(ConcurrencyLimiterProperties.PREFIX, ConcurrencyLimiterProperties.class);
    }
}
