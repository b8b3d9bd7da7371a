package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.CallRejectedException;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.context.ApplicationContext;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.annotation.ExceptionHandlerMappingInfo;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;

/**
 * Hides catch-all {@code @ExceptionHandler} methods from rejections, which they would answer as bugs. Spring then goes on
 * to a handler that names the rejection or an exception around it, and at last to the refusal.
 *
 * <p>WebFlux has no public hook in its choice of a handler, so this replaces the resolvers in two private caches, which
 * Spring MVC has too. It touches them only in an application that has a catch-all, and there fails the start if it cannot.
 */
public final class CatchAllBypass {

    private static final String RESOLVER = "methodResolver";
    private static final String CONTROLLERS = "exceptionHandlerCache";
    private static final String ADVICES = "exceptionHandlerAdviceCache";

    private CatchAllBypass() {}

    /** For Spring MVC's {@code ExceptionHandlerExceptionResolver}. */
    public static void installInMvc(Object exceptionResolver, ApplicationContext context) {
        if (hasCatchAll(context)) {
            install(exceptionResolver, context);
        }
    }

    /** For WebFlux's {@code RequestMappingHandlerAdapter}. */
    public static void installInWebFlux(Object handlerAdapter, ApplicationContext context) {
        if (hasCatchAll(context)) {
            install(read(handlerAdapter, RESOLVER), context);
        }
    }

    @SuppressWarnings("unchecked")
    private static void install(Object caches, ApplicationContext context) {
        var controllers = (Map<Class<?>, ExceptionHandlerMethodResolver>) read(caches, CONTROLLERS);
        controllers(context)
                .filter(CatchAllBypass::hasCatchAll)
                .forEach(type -> controllers.put(type, new NamedOnly(type)));
        ((Map<ControllerAdviceBean, ExceptionHandlerMethodResolver>) read(caches, ADVICES))
                .replaceAll((advice, resolver) -> new NamedOnly(Objects.requireNonNull(advice.getBeanType())));
    }

    private static Stream<Class<?>> controllers(ApplicationContext context) {
        return Arrays.stream(context.getBeanNamesForAnnotation(Controller.class))
                .<Class<?>>map(context::getType)
                .filter(Objects::nonNull)
                .map(ClassUtils::getUserClass);
    }

    private static boolean hasCatchAll(ApplicationContext context) {
        return Stream.concat(
                        ControllerAdviceBean.findAnnotatedBeans(context).stream()
                                .map(ControllerAdviceBean::getBeanType),
                        controllers(context))
                .anyMatch(type -> type != null && hasCatchAll(type));
    }

    private static boolean hasCatchAll(Class<?> type) {
        try {
            return new ExceptionHandlerMethodResolver(type).resolveMethodByExceptionType(RuntimeException.class)
                    != null;
        } catch (IllegalStateException ambiguous) {
            // Spring reports this when the controller first fails, and lets the application start.
            return false;
        }
    }

    private static Object read(Object owner, String name) {
        Field field = Objects.requireNonNull(
                ReflectionUtils.findField(owner.getClass(), name),
                () -> "This version of Spring has no " + owner.getClass().getName() + "." + name + ", so a catch-all"
                        + " @ExceptionHandler would answer rejections. Use a newer version of the concurrency limiter.");
        ReflectionUtils.makeAccessible(field);
        return Objects.requireNonNull(ReflectionUtils.getField(field, owner));
    }

    private static final class NamedOnly extends ExceptionHandlerMethodResolver {

        NamedOnly(Class<?> handlerType) {
            super(handlerType);
        }

        @Override
        public @Nullable ExceptionHandlerMappingInfo resolveExceptionMapping(Throwable failure, MediaType accepted) {
            if (Refusals.causeOf(failure) == null) {
                return super.resolveExceptionMapping(failure, accepted);
            }
            ExceptionHandlerMappingInfo handler = resolveExceptionMappingByExceptionType(failure.getClass(), accepted);
            if (handler != null && handler.getExceptionTypes().stream().anyMatch(type -> names(type, failure))) {
                return handler;
            }
            return failure instanceof CallRejectedException
                    ? null
                    : resolveExceptionMapping(Objects.requireNonNull(failure.getCause()), accepted);
        }

        private static boolean names(Class<?> handled, Throwable failure) {
            return handled.isInstance(failure) && !handled.isAssignableFrom(RuntimeException.class);
        }
    }

    /** Keeps the fields in a native image. */
    public static final class Hints implements RuntimeHintsRegistrar {

        private static final List<String> OWNERS = List.of(
                "org.springframework.web.servlet.mvc.method.annotation.ExceptionHandlerExceptionResolver",
                "org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter",
                "org.springframework.web.reactive.result.method.annotation.ControllerMethodResolver");

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            for (String owner : OWNERS) {
                if (ClassUtils.isPresent(owner, loader)) {
                    ReflectionUtils.doWithFields(
                            ClassUtils.resolveClassName(owner, loader),
                            hints.reflection()::registerField,
                            field -> List.of(RESOLVER, CONTROLLERS, ADVICES).contains(field.getName()));
                }
            }
        }
    }
}
