package io.github.concurrencylimiter.spring.method.declaration;

import io.github.concurrencylimiter.Priority;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.util.ClassUtils;

/**
 * A request to limit one method of one class, as the user wrote it.
 *
 * @param method the method that a call on the bean runs; for a bean whose class is generated, the interface's
 * @param declared the same method as the annotation's author saw it, whose parameters may have other names
 * @param fallback empty if there is none
 */
public record Declaration(
        Class<?> beanClass,
        Method method,
        Method declared,
        Origin origin,
        String limiter,
        String fallback,
        Options options) {

    /** What each call asks of the limiter. What was not given is an empty text, or null. */
    public record Options(String key, @Nullable Priority priority, String weight, String maxWait, boolean perMethod) {}

    public enum Origin {
        METHOD,
        TYPE,
        POINTCUT
    }

    /** The method for a message, such as {@code OrderService.place(Order)}. */
    public String where() {
        return describe(method);
    }

    /** What tells the method from every other, and is the same in every JVM. */
    public String fullName() {
        return owner().getName() + "." + signatureOf(method);
    }

    /** The method among a limiter's holders, such as {@code OrderService.place}. An inherited one is named for its bean. */
    public String holderName() {
        // Kotlin adds a suffix to a function that is internal or has a value class.
        String name = KotlinDetector.isKotlinType(method.getDeclaringClass())
                ? method.getName().replaceFirst("[-$].*", "")
                : method.getName();
        return owner().getSimpleName() + "." + name;
    }

    /** The bean's class, or if that is generated, the type that it was generated for. */
    private Class<?> owner() {
        Class<?> declaring = method.getDeclaringClass();
        Class<?> owner = Proxy.isProxyClass(beanClass)
                ? Arrays.stream(beanClass.getInterfaces())
                        .filter(declaring::isAssignableFrom)
                        .findFirst()
                        .orElse(declaring)
                : ClassUtils.getUserClass(beanClass);
        return owner.isAnonymousClass() || owner.isSynthetic() ? declaring : owner;
    }

    /** For a {@code suspend} function, the type that Kotlin shows. */
    public ResolvableType returnType() {
        return ResolvableType.forMethodReturnType(method, beanClass);
    }

    /** With the bean's type arguments filled in. */
    public ResolvableType parameterType(int index) {
        return ResolvableType.forMethodParameter(method, index, beanClass);
    }

    /** Whether {@code @Async} hands the method's calls to an executor. */
    public boolean runsOnExecutor(ListableBeanFactory beans) {
        return (AnnotatedElementUtils.hasAnnotation(method, Async.class)
                        || AnnotatedElementUtils.hasAnnotation(beanClass, Async.class))
                && isAsyncEnabled(beans);
    }

    /** The processor is found by its type, as Spring 6 and 7 give it different names. */
    public static boolean isAsyncEnabled(ListableBeanFactory beans) {
        return beans.getBeanNamesForType(AsyncAnnotationBeanPostProcessor.class, false, false).length > 0;
    }

    public String hintForFallbacks() {
        return origin == Origin.TYPE
                ? "\nThe annotation is on a type, so each public method needs a fallback. Annotate methods to limit fewer."
                : "";
    }

    public static String describe(Method method) {
        return method.getDeclaringClass().getSimpleName() + "." + signatureOf(method);
    }

    private static String signatureOf(Method method) {
        return Arrays.stream(method.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(Collectors.joining(", ", method.getName() + "(", ")"));
    }

    /** Kotlin adds a suffix to the name of a function that has a value class in its signature, or is internal. */
    public static boolean isNamed(Method method, String name) {
        return isPlainlyNamed(method, name)
                || (KotlinDetector.isKotlinType(method.getDeclaringClass())
                        && !Modifier.isStatic(method.getModifiers())
                        && method.getName().startsWith(name + "$"));
    }

    /** Whether the method has this name, and is not internal to its Kotlin module. */
    public static boolean isPlainlyNamed(Method method, String name) {
        return method.getName().equals(name) || method.getName().startsWith(name + "-");
    }

    /** A type for a message, without packages, as in {@code List<String>}. */
    public static String describe(ResolvableType type) {
        return type.toString().replaceAll("[\\w.]+[.$]", "");
    }
}
