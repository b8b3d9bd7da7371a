package io.github.concurrencylimiter.spring.aspect;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Hands a call to what was resolved for its method. */
final class LimiterInterceptor implements MethodInterceptor {

    // Two maps, so that a call allocates no key. They hold the proxy's own Method objects, which match by identity.
    private final Map<Class<?>, Map<Method, MethodInterceptor>> byClass = new ConcurrentHashMap<>();
    private final BiFunction<Method, Class<?>, MethodInterceptor> resolver;

    LimiterInterceptor(BiFunction<Method, Class<?>, MethodInterceptor> resolver) {
        this.resolver = resolver;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Method method = invocation.getMethod();
        Object target = invocation.getThis();
        Class<?> beanClass = target == null ? method.getDeclaringClass() : target.getClass();
        Map<Method, MethodInterceptor> byMethod = byClass.get(beanClass);
        MethodInterceptor limited = byMethod == null ? null : byMethod.get(method);
        return (limited == null ? link(method, beanClass) : limited).invoke(invocation);
    }

    private MethodInterceptor link(Method method, Class<?> beanClass) {
        MethodInterceptor limited = resolver.apply(method, beanClass);
        byClass.computeIfAbsent(beanClass, unused -> new ConcurrentHashMap<>()).put(method, limited);
        return limited;
    }
}
