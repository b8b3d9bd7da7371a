package io.github.concurrencylimiter.spring.settings;

import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.TypeDescriptor;

/**
 * A property that is known to name a setting.
 *
 * @param key the one spelling of its key, without the prefix, such as {@code instances.orders.queue-size}
 * @param value null until it is converted, and if it is blank
 */
record Setting(
        String key,
        TypeDescriptor type,
        Property property,
        @Nullable Object value) {

    String subject() {
        return property.at(key);
    }
}
