package io.github.concurrencylimiter.spring.settings;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** The settings in force at or under one key, such as {@code instances.orders}. The root's key is empty. */
record SettingGroup(String key, NavigableMap<String, Setting> inForce) {

    SettingGroup group(String name) {
        return new SettingGroup(SettingSchema.join(key, name), inForce);
    }

    /** What was written for exactly this key, even if it is blank. */
    Optional<Property> written() {
        return Optional.ofNullable(inForce.get(key)).map(Setting::property);
    }

    Optional<Object> value() {
        return Optional.ofNullable(inForce.get(key)).map(Setting::value);
    }

    /** Whether the setting of this name has a value. */
    boolean has(String name) {
        return group(name).value().isPresent();
    }

    /** The subject of a message's sentence: the group's key, and where one of its settings was written. */
    String subject() {
        return written()
                .or(() -> startingWith(key + ".").values().stream().findFirst().map(Setting::property))
                .map(property -> property.at(key))
                .orElse(SettingSchema.full(key));
    }

    /** The items of the list that this group is. A gap in the numbers gives an empty one. */
    List<SettingGroup> items() {
        int last = startingWith(key + "[").keySet().stream()
                .mapToInt(item -> Integer.parseInt(item, key.length() + 1, item.indexOf(']', key.length()), 10))
                .max()
                .orElse(-1);
        return IntStream.rangeClosed(0, last)
                .mapToObj(index -> new SettingGroup(key + "[" + index + "]", inForce))
                .toList();
    }

    /** A new map of the values, by their keys within this group. */
    Map<String, Object> values() {
        String prefix = SettingSchema.join(key, "");
        Map<String, Object> values = new HashMap<>();
        startingWith(prefix).forEach((each, setting) -> {
            if (setting.value() != null) {
                values.put(each.substring(prefix.length()), setting.value());
            }
        });
        return values;
    }

    /** Makes a record of converted values, and of the record's own defaults. */
    static <T> T bind(Map<String, Object> values, Class<T> type) {
        return new Binder(new MapConfigurationPropertySource(values)).bindOrCreate("", type);
    }

    private Map<String, Setting> startingWith(String prefix) {
        return inForce.subMap(prefix, prefix + Character.MAX_VALUE);
    }
}
