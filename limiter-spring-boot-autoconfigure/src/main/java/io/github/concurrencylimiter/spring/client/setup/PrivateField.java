package io.github.concurrencylimiter.spring.client.setup;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * A field of one of Spring's blocking clients. Their one public hook around a request is an interceptor, and any
 * interceptor makes Spring hold every request's body in memory.
 */
record PrivateField<T>(String owner, String name, Class<T> type) {

    @Nullable
    T get(Object target) {
        return type.cast(ReflectionUtils.getField(field(), target));
    }

    void set(Object target, T value) {
        ReflectionUtils.setField(field(), target, value);
    }

    void registerHint(RuntimeHints hints) {
        hints.reflection().registerField(field());
    }

    private Field field() {
        Field field = ReflectionUtils.findField(
                ClassUtils.resolveClassName(owner, getClass().getClassLoader()), name, type);
        if (field == null) {
            throw new LimiterSetupException(
                    "concurrency-limiter.clients does not work with this version of Spring: " + owner + " has no field "
                            + name + ".",
                    "Upgrade the limiter, or limit each client with a LimiterRequestInterceptor.");
        }
        ReflectionUtils.makeAccessible(field);
        return field;
    }
}
