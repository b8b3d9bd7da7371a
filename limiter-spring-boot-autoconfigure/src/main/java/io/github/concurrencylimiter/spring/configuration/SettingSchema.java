package io.github.concurrencylimiter.spring.configuration;

import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.util.ReflectionUtils;

/** Which settings exist, read off the records of {@link ConcurrencyLimiterProperties}. */
final class SettingSchema {

    static final TypeDescriptor ROOT = TypeDescriptor.valueOf(ConcurrencyLimiterProperties.class);

    private SettingSchema() {}

    /** The settings of a record, spelt as in YAML. Any other type has none. */
    static Map<String, TypeDescriptor> settingsOf(Class<?> type) {
        Map<String, TypeDescriptor> settings = new LinkedHashMap<>();
        if (type.isRecord()) {
            for (RecordComponent component : type.getRecordComponents()) {
                settings.put(
                        DataObjectPropertyName.toDashedForm(component.getName()),
                        new TypeDescriptor(
                                Objects.requireNonNull(ReflectionUtils.findField(type, component.getName()))));
            }
        }
        return settings;
    }

    /** The type of a map's or a list's entries. */
    static TypeDescriptor entryOf(TypeDescriptor type) {
        return Objects.requireNonNull(
                type.isMap() ? type.getMapValueTypeDescriptor() : type.getElementTypeDescriptor());
    }

    /** Whether the type holds settings, and so takes no value of its own. */
    static boolean isGroup(TypeDescriptor type) {
        return type.getType().isRecord() || type.isMap() || (type.isCollection() && isGroup(entryOf(type)));
    }

    /** The keys of the settings under this one that lie in no map or list. */
    static List<String> keysUnder(String key, Class<?> type) {
        return settingsOf(type).entrySet().stream()
                .flatMap(setting -> isGroup(setting.getValue())
                        ? keysUnder(
                                join(key, setting.getKey()), setting.getValue().getType())
                                .stream()
                        : Stream.of(join(key, setting.getKey())))
                .toList();
    }

    /** The key of a setting in a group. Keys leave out the prefix, so the root's is empty. */
    static String join(String group, String setting) {
        return group.isEmpty() ? setting : group + "." + setting;
    }

    /** A key with its prefix, as messages show it. */
    static String full(String key) {
        return ConcurrencyLimiterProperties.PREFIX + (key.isEmpty() ? "" : "." + key);
    }
}
