package io.github.concurrencylimiter.spring.settings;

import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Pointcut;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** The settings that decide which beans get a proxy, and so are needed before any bean is made. */
public record AdviceSettings(boolean enabled, @Nullable Integer aspectOrder, List<Pointcut> pointcuts) {

    /** Reads them once placeholder configurers have run, and leaves them as a bean for a later comparison. */
    public static AdviceSettings of(ConfigurableListableBeanFactory beans) {
        SettingGroup root = SettingsReader.preview(beans, "enabled", "aspect", "pointcuts");
        List<Pointcut> pointcuts = root.group("pointcuts").items().stream()
                .takeWhile(entry -> entry.has("expression") && entry.has("limiter"))
                .map(entry -> SettingGroup.bind(entry.values(), Pointcut.class))
                .toList();
        AdviceSettings settings = new AdviceSettings(
                (Boolean) root.group("enabled").value().orElse(true),
                (Integer) root.group("aspect-order").value().orElse(null),
                pointcuts);
        beans.registerSingleton("concurrencyLimiterAdviceSettings", settings);
        return settings;
    }
}
