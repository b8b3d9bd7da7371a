package io.github.concurrencylimiter.spring.configuration;

import org.springframework.core.convert.TypeDescriptor;

/**
 * A property that is known to name a setting.
 *
 * @param key the one spelling of its key, without the prefix, such as {@code instances.orders.queue-size}
 */
record Setting(String key, TypeDescriptor type, Property property) {

    /** The subject of a message's sentence: which setting, and where it was written. */
    String subject() {
        return SettingSchema.full(key) + " (" + property.origin() + ")";
    }
}
