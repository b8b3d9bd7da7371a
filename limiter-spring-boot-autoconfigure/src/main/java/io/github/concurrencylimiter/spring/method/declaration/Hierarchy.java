package io.github.concurrencylimiter.spring.method.declaration;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The types and methods that were written for a bean's class, nearest first, without what tools generated. */
public final class Hierarchy {

    private final Class<?> beanClass;
    private final Set<Class<?>> types = new LinkedHashSet<>();

    public Hierarchy(Class<?> beanClass) {
        this.beanClass = ClassUtils.getUserClass(beanClass);
        add(this.beanClass);
    }

    /** In the order of Spring's own search for annotations: a type, its interfaces, its superclass. */
    private void add(@Nullable Class<?> type) {
        if (type != null && type != Object.class) {
            if (!isGenerated(type)) {
                types.add(type);
            }
            Arrays.stream(type.getInterfaces()).forEach(this::add);
            add(type.getSuperclass());
        }
    }

    public Class<?> beanClass() {
        return beanClass;
    }

    public Set<Class<?>> types() {
        return types;
    }

    /** Overridden methods are there too, after what overrides them. */
    public List<Method> methods() {
        return types.stream()
                .flatMap(type -> Stream.of(ReflectionUtils.getDeclaredMethods(type)))
                .filter(method -> !method.isSynthetic())
                .toList();
    }

    /** The one method that stands for this one, its overrides and its bridges. */
    public Method implementationOf(Method method) {
        return AopUtils.getMostSpecificMethod(method, beanClass);
    }

    /** As {@link #implementationOf}, but never a generated method, which has lost its generics and names. */
    public Method writtenFormOf(Method method) {
        Method implementation = implementationOf(method);
        return isGenerated(implementation.getDeclaringClass()) ? method : implementation;
    }

    private static boolean isGenerated(Class<?> type) {
        return Proxy.isProxyClass(type) || ClassUtils.isLambdaClass(type);
    }
}
