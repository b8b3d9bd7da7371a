package io.github.concurrencylimiter.spring.method.declaration;

import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import io.github.concurrencylimiter.spring.method.declaration.Declaration.Options;
import io.github.concurrencylimiter.spring.method.declaration.Declaration.Origin;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ReflectionUtils;

/** Which {@link ConcurrencyLimited} applies to each method of one class. */
public final class AnnotatedMethods {

    private final Hierarchy hierarchy;
    private final Map<Method, Declaration> byImplementation = new LinkedHashMap<>();

    public AnnotatedMethods(Class<?> beanClass) {
        hierarchy = new Hierarchy(beanClass);
        List<Method> methods = hierarchy.methods();
        for (Method method : methods) {
            ConcurrencyLimited annotation = annotationOn(method);
            if (annotation != null) {
                declare(method, annotation, Origin.METHOD);
            }
        }
        for (Class<?> type : hierarchy.types()) {
            ConcurrencyLimited annotation = annotationOn(type);
            if (annotation != null) {
                methods.stream()
                        .filter(method -> covers(type, method) && !isFallback(method))
                        .forEach(method -> declare(method, annotation, Origin.TYPE));
            }
        }
    }

    public Collection<Declaration> all() {
        return byImplementation.values();
    }

    public @Nullable Declaration of(Method method) {
        return byImplementation.isEmpty() ? null : byImplementation.get(hierarchy.implementationOf(method));
    }

    private void declare(Method declared, ConcurrencyLimited annotation, Origin origin) {
        byImplementation.putIfAbsent(
                hierarchy.implementationOf(declared),
                new Declaration(
                        hierarchy.beanClass(),
                        hierarchy.writtenFormOf(declared),
                        declared,
                        origin,
                        annotation.name(),
                        annotation.fallbackMethod().strip(),
                        new Options(
                                annotation.key().strip(),
                                annotation.priority() == Priority.NORMAL ? null : annotation.priority(),
                                annotation.weight().strip(),
                                annotation.maxWait(),
                                false)));
    }

    /** A class speaks for the whole bean, and an interface for its own methods. */
    private static boolean covers(Class<?> annotated, Method method) {
        return Modifier.isPublic(method.getModifiers())
                && !Modifier.isStatic(method.getModifiers())
                && !ReflectionUtils.isObjectMethod(method)
                && (!annotated.isInterface() || method.getDeclaringClass().isAssignableFrom(annotated));
    }

    private boolean isFallback(Method method) {
        Stream<String> ofTypes = hierarchy.types().stream()
                .map(AnnotatedMethods::annotationOn)
                .filter(Objects::nonNull)
                .map(annotation -> annotation.fallbackMethod().strip());
        return Stream.concat(ofTypes, all().stream().map(Declaration::fallback))
                .anyMatch(name -> Declaration.isNamed(method, name));
    }

    private static @Nullable ConcurrencyLimited annotationOn(AnnotatedElement element) {
        return MergedAnnotations.from(element)
                .get(ConcurrencyLimited.class)
                .synthesize(MergedAnnotation::isPresent)
                .orElse(null);
    }
}
