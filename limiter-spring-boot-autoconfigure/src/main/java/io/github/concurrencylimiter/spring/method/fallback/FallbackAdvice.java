package io.github.concurrencylimiter.spring.method.fallback;

import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import io.github.concurrencylimiter.spring.method.declaration.Hierarchy;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ReflectionUtils;

/**
 * An annotation on a fallback, which only a call through the bean's proxy gives effect. Those of its class do not count:
 * a class's {@code @Transactional} would make a fallback wait for a connection, just when there may be none.
 *
 * @param annotation its simple name
 */
record FallbackAdvice(Declaration declaration, Method fallback, String annotation) {

    /** Annotations that speak only to compilers and tools. */
    private static final Pattern INERT = Pattern.compile("(kotlin|org\\.jspecify|com\\.google\\.errorprone"
            + "|org\\.springframework\\.aot)\\..*|.*\\.(?i:Nullable|Non?t?Null|Generated|VisibleForTesting)");

    /** Null if the fallback has no annotation that may ask for advice. */
    static @Nullable FallbackAdvice of(FallbackMatch match) {
        return MergedAnnotations.from(match.method(), SearchStrategy.TYPE_HIERARCHY).stream()
                .filter(annotation -> annotation.getDistance() == 0)
                .map(MergedAnnotation::getType)
                .filter(type -> !INERT.matcher(type.getName()).matches())
                .findFirst()
                .map(type -> new FallbackAdvice(match.declaration(), match.method(), type.getSimpleName()))
                .orElse(null);
    }

    /** The fallback as a proxy of this class has it, or null if the proxy cannot intercept it. */
    @Nullable
    Method methodOn(Class<?> proxy) {
        if (!Proxy.isProxyClass(proxy)) {
            return canBeOverridden() ? fallback : null;
        }
        Hierarchy hierarchy = new Hierarchy(declaration.beanClass());
        Method implementation = hierarchy.implementationOf(fallback);
        Optional<Method> found = Stream.of(proxy.getInterfaces())
                .flatMap(type -> Stream.of(type.getMethods()))
                .filter(method -> method.getName().equals(fallback.getName()))
                .filter(method -> hierarchy.implementationOf(method).equals(implementation))
                .findFirst();
        found.ifPresent(ReflectionUtils::makeAccessible);
        return found.orElse(null);
    }

    private boolean canBeOverridden() {
        int modifiers = fallback.getModifiers();
        return (modifiers & (Modifier.PRIVATE | Modifier.FINAL | Modifier.STATIC)) == 0
                && ((modifiers & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
                        || fallback.getDeclaringClass()
                                .getPackageName()
                                .equals(declaration.beanClass().getPackageName()));
    }

    /** The annotation may be one that asks for no advice, so this check can be wrong. */
    void checkReachedBy(Class<?> proxy, StartupMistakes mistakes) {
        if (methodOn(proxy) == null) {
            mistakes.refuseIfStrict(
                    "The fallback " + Declaration.describe(fallback) + " has @" + annotation
                            + ", which has no effect where a proxy cannot intercept the method.",
                    Proxy.isProxyClass(proxy)
                            ? "Add it to one of the interfaces by which the bean is proxied, or remove the annotation."
                            : "Make it public, and not private, static or final. Or remove the annotation.");
        }
    }
}
