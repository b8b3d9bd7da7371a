package io.github.concurrencylimiter.spring.settings;

import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;

/** Which settings exist, read off the records of {@link ConcurrencyLimiterProperties}, and how their keys are spelt. */
final class SettingSchema {

    private static final Map<Class<?>, Map<String, RecordComponent>> SETTINGS = new ConcurrentHashMap<>();
    private static final Pattern PLAIN_NAME = Pattern.compile("[a-z0-9][a-z0-9-]*");
    private static final Pattern BRACKETS = Pattern.compile("(\\.instances|\\.executors)(?:\\[([^.\\]]+)]|(?=\\[))");

    private SettingSchema() {}

    /** The settings of a record, spelt as in YAML. */
    static Map<String, RecordComponent> settingsOf(Class<?> type) {
        return SETTINGS.computeIfAbsent(type, record -> {
            Map<String, RecordComponent> settings = new LinkedHashMap<>();
            for (RecordComponent component : record.getRecordComponents()) {
                settings.put(DataObjectPropertyName.toDashedForm(component.getName()), component);
            }
            return settings;
        });
    }

    /** Makes a record of these values, which are keyed as in YAML. */
    static <T> T create(Class<T> type, Map<String, Object> values) {
        Object[] arguments = settingsOf(type).keySet().stream().map(values::get).toArray();
        return BeanUtils.instantiateClass(BeanUtils.getResolvableConstructor(type), arguments);
    }

    /** The key of a map's entry. Boot's binder keeps the characters of any but a plain name only in brackets. */
    static String entryKey(String map, String name) {
        return map + (PLAIN_NAME.matcher(name).matches() ? "." + name : "[" + name + "]");
    }

    /** A key as YAML spells it, where only a name with a dot has brackets. */
    static String shown(String key) {
        return BRACKETS.matcher(key).replaceFirst("$1.$2");
    }
}
