package io.github.concurrencylimiter.spring.jdbc;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.AfterReturningAdvice;
import org.springframework.aop.framework.Advised;
import org.springframework.util.ReflectionUtils;

/**
 * Keeps the field {@code pool} of a HikariCP proxy like that of its target. Boot reads it for the meters {@code
 * jdbc.connections.active} and {@code idle}, and a proxy's own fields are empty.
 */
final class HikariPoolField implements AfterReturningAdvice {

    private final Field field;
    private final Object proxy;

    private HikariPoolField(Field field, Object proxy) {
        this.field = field;
        this.proxy = proxy;
    }

    static @Nullable Field in(Class<?> type) {
        Field field = ReflectionUtils.findField(type, "pool");
        return field != null && field.getDeclaringClass().getName().equals("com.zaxxer.hikari.HikariDataSource")
                ? field
                : null;
    }

    /** Does nothing for another kind of data source. */
    static void mirror(Object target, Object proxy) {
        Field field = in(proxy.getClass());
        if (field != null) {
            ReflectionUtils.makeAccessible(field);
            HikariPoolField mirror = new HikariPoolField(field, proxy);
            mirror.copyFrom(target);
            // The first connection starts the pool.
            ((Advised) proxy).addAdvice(mirror);
        }
    }

    @Override
    public void afterReturning(
            @Nullable Object result, Method method, @Nullable Object[] arguments, @Nullable Object target) {
        if (ReflectionUtils.getField(field, proxy) == null) {
            copyFrom(target);
        }
    }

    private void copyFrom(@Nullable Object target) {
        ReflectionUtils.setField(field, proxy, ReflectionUtils.getField(field, target));
    }
}
