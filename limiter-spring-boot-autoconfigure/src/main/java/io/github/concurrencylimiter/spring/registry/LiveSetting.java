package io.github.concurrencylimiter.spring.registry;

import io.github.concurrencylimiter.LimiterSettings;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;

/** A setting that a running limiter can change, for the endpoint and for a refresh. A limiter that lacks it gives null. */
public record LiveSetting<T>(
        String name,
        Class<T> type,
        Function<LimiterSettings, @Nullable T> getter,
        BiFunction<LimiterSettings, T, LimiterSettings> setter) {

    public static final LiveSetting<Integer> MAX_CONCURRENT = new LiveSetting<>(
            "maxConcurrent", Integer.class, LimiterSettings::maxConcurrent, LimiterSettings::withMaxConcurrent);

    public static final List<LiveSetting<?>> ALL = List.of(
            MAX_CONCURRENT,
            new LiveSetting<>(
                    "queueTimeout", Duration.class, LimiterSettings::queueTimeout, LimiterSettings::withQueueTimeout),
            new LiveSetting<>("queueSize", Integer.class, LimiterSettings::queueSize, LimiterSettings::withQueueSize),
            new LiveSetting<>(
                    "trackHolders", Boolean.class, LimiterSettings::trackHolders, LimiterSettings::withTrackHolders),
            new LiveSetting<>(
                    "observeOnly", Boolean.class, LimiterSettings::observeOnly, LimiterSettings::withObserveOnly),
            new LiveSetting<>(
                    "maxConcurrentPerKey",
                    Integer.class,
                    LiveSetting::shareOf,
                    LimiterSettings::withMaxConcurrentPerKey));

    /** The settings with these values. It throws {@link IllegalArgumentException} if one is refused. */
    public static LimiterSettings with(LimiterSettings settings, Map<LiveSetting<?>, Object> values) {
        LimiterSettings changed = settings;
        for (Map.Entry<LiveSetting<?>, Object> value : values.entrySet()) {
            changed = value.getKey().set(changed, value.getValue());
        }
        return changed;
    }

    /** The values of the later settings that differ from the earlier. */
    static Map<LiveSetting<?>, Object> differences(LimiterSettings earlier, LimiterSettings later) {
        Map<LiveSetting<?>, Object> values = new LinkedHashMap<>();
        for (LiveSetting<?> setting : ALL) {
            Object before = setting.getter.apply(earlier);
            Object after = setting.getter.apply(later);
            if (before != null && after != null && !before.equals(after)) {
                values.put(setting, after);
            }
        }
        return values;
    }

    /** Its name in YAML. */
    String key() {
        return DataObjectPropertyName.toDashedForm(name);
    }

    private static @Nullable Integer shareOf(LimiterSettings settings) {
        OptionalInt share = settings.maxConcurrentPerKey();
        return share.isPresent() ? share.getAsInt() : null;
    }

    private LimiterSettings set(LimiterSettings settings, Object value) {
        return setter.apply(settings, type.cast(value));
    }
}
