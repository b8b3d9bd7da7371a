package io.github.concurrencylimiter.spring.settings;

import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.util.ReflectionUtils;

/** Which settings exist, read off the records of {@link ConcurrencyLimiterProperties}. */
final class SettingSchema {

    private static final Map<Class<?>, Map<String, TypeDescriptor>> SETTINGS = new ConcurrentHashMap<>();

    private SettingSchema() {}

    /** The settings of a record, spelt as in YAML. Any other type has none. */
    static Map<String, TypeDescriptor> settingsOf(Class<?> type) {
        return type.isRecord() ? SETTINGS.computeIfAbsent(type, SettingSchema::componentsOf) : Map.of();
    }

    private static Map<String, TypeDescriptor> componentsOf(Class<?> record) {
        Map<String, TypeDescriptor> settings = new LinkedHashMap<>();
        for (RecordComponent component : record.getRecordComponents()) {
            Field field = Objects.requireNonNull(ReflectionUtils.findField(record, component.getName()));
            settings.put(DataObjectPropertyName.toDashedForm(field.getName()), new TypeDescriptor(field));
        }
        return settings;
    }

    /** Makes a record of these values, which are keyed as in YAML. */
    static <T> T create(Class<T> type, Map<String, Object> values) {
        Object[] arguments = settingsOf(type).keySet().stream().map(values::get).toArray();
        return BeanUtils.instantiateClass(BeanUtils.getResolvableConstructor(type), arguments);
    }

    static boolean isAmong(String word, Collection<String> settings) {
        return settings.stream().map(LimiterNames::uniform).anyMatch(LimiterNames.uniform(word)::equals);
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

    /** The key of a map's entry. Boot's binder keeps the characters of any but a plain name only in brackets. */
    static String entryKey(String map, String name) {
        return map + (name.matches("[a-z0-9][a-z0-9-]*") ? "." + name : "[" + name + "]");
    }

    /** A key as YAML spells it, where only a name with a dot has brackets. */
    static String shown(String key) {
        return key.replaceFirst("(?<=\\.instances|\\.executors)(?:\\[([^.\\]]+)]|(?=\\[))", ".$1");
    }
}
