package io.github.concurrencylimiter.spring.settings;

import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** Refuses a setting that decides about proxies, but got its value only while the beans were being made. */
public record LateSettings(
        ObjectProvider<AdviceSettings> applied, ConcurrencyLimiterProperties properties, StartupMistakes mistakes)
        implements SmartInitializingSingleton {

    @Override
    public void afterSingletonsInstantiated() {
        applied.ifAvailable(advice -> {
            compare("enabled", advice.enabled(), properties.enabled());
            compare("aspect-order", advice.aspectOrder(), properties.aspectOrder());
            compare("pointcuts", advice.pointcuts(), properties.pointcuts());
        });
    }

    private void compare(String setting, @Nullable Object early, @Nullable Object late) {
        if (!Objects.equals(early, late)) {
            mistakes.refuse(
                    "concurrency-limiter." + setting + " got its value too late to apply to methods.",
                    "Set it in a source that exists before beans are made, such as a file or a variable.");
        }
    }
}
