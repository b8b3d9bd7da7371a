package io.github.concurrencylimiter.spring.client.setup;

import java.util.List;
import org.springframework.aot.hint.RuntimeHints;

/** Applies {@code clients} to the clients of one library. Applying it twice is the same as once. */
interface ClientAdapter {

    /** Limits what one of the library's customizers is given. */
    void customize(Object builder, ClientTable table);

    /** The types of bean that it can limit. */
    default List<Class<?>> beanTypes() {
        return List.of();
    }

    /** What takes the place of a bean of one of those types. */
    default Object limit(Object bean, ClientTable table) {
        return bean;
    }

    /** Tells Spring AOT of its proxies and reflection. */
    void registerHints(RuntimeHints hints);
}
