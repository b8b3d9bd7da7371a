package io.github.concurrencylimiter.spring.diagnostics;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginTrackedValue;

/**
 * Tells Actuator's {@code configprops} where each setting was written. It knows only what passes Boot's own bind
 * handler, which this borrows when Boot comes to bind the finished properties.
 */
public final class SettingOrigins implements ConfigurationPropertiesBindHandlerAdvisor {

    private final Class<?> properties;
    private final Map<String, Object> untold = new ConcurrentHashMap<>();

    public SettingOrigins(Class<?> properties) {
        this.properties = properties;
    }

    public void add(String key, String text, Origin origin) {
        untold.put(key, OriginTrackedValue.of(text, origin));
    }

    @Override
    public BindHandler apply(BindHandler boots) {
        return new AbstractBindHandler(boots) {
            @Override
            public <T> @Nullable Bindable<T> onStart(
                    ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
                if (target.getType().resolve() != properties) {
                    return super.onStart(name, target, context);
                }
                tell(boots);
                return null;
            }
        };
    }

    private void tell(BindHandler handler) {
        untold.forEach((key, value) -> {
            var source = new OriginTrackedMapPropertySource("concurrency-limiter", Map.of(key, value), true);
            new Binder(ConfigurationPropertySources.from(source))
                    .bind(ConfigurationPropertyName.adapt(key, '.'), Bindable.of(String.class), handler);
        });
        untold.clear();
    }
}
