package io.github.concurrencylimiter.spring.settings;

import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Pointcut;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** The settings that decide which beans get a proxy, and so are needed before any bean is made. */
public record AdviceSettings(boolean enabled, @Nullable Integer aspectOrder, List<Pointcut> pointcuts) {

    /** Reads them once placeholder configurers have run, and leaves them as a bean for a later comparison. */
    public static AdviceSettings of(ConfigurableListableBeanFactory beans) {
        ConcurrencyLimiterProperties read = SettingsReader.preview(BootBinding.sources(beans))
                .bind(ConcurrencyLimiterProperties.PREFIX, ConcurrencyLimiterProperties.class);
        List<Pointcut> complete = read.pointcuts().stream()
                .takeWhile(entry -> entry.expression() != null && entry.limiter() != null)
                .toList();
        AdviceSettings settings = new AdviceSettings(read.enabled(), read.aspectOrder(), complete);
        beans.registerSingleton("concurrencyLimiterAdviceSettings", settings);
        return settings;
    }
}
