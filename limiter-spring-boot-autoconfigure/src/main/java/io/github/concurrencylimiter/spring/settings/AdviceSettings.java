package io.github.concurrencylimiter.spring.settings;

import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Pointcut;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

    /** Refuses those that got another value while the beans were being made. */
    public void requireSameIn(ConcurrencyLimiterProperties late, StartupMistakes mistakes) {
        Map<String, Object> early = SettingText.settingsOf(this);
        Map<String, Object> now = SettingText.settingsOf(late);
        SettingSchema.settingsOf(AdviceSettings.class).keySet().stream()
                .filter(setting -> !Objects.equals(early.get(setting), now.get(setting)))
                .forEach(setting -> mistakes.refuse(
                        "concurrency-limiter." + setting + " got its value too late to apply to methods.",
                        "Set it in a source that exists before beans are made, such as a file or a variable."));
    }
}
