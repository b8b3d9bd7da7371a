package io.github.concurrencylimiter.spring.web;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.registry.LimitedMethodIndex;
import io.github.concurrencylimiter.spring.registry.LimitedMethodIndex.LimitedMethod;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.io.ClassPathResource;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;

/**
 * Warns of a catch-all {@code @ExceptionHandler} that would answer a rejection as if it were a bug, in place of the 503.
 *
 * <p>It looks at each controller from which injection leads to a limited method with no fallback, through no bean that
 * may catch the rejection. It finds the handler as Spring would: in the controller, and then in each advice that applies.
 */
final class CatchAllHandlers implements SmartInitializingSingleton {

    private final ConfigurableApplicationContext context;
    private final ConfigurableListableBeanFactory beans;
    private final Map<Class<?>, Boolean> mayCatch = new HashMap<>();

    CatchAllHandlers(ConfigurableApplicationContext context) {
        this.context = context;
        this.beans = context.getBeanFactory();
    }

    @Override
    public void afterSingletonsInstantiated() {
        List<LimitedMethod> throwing = beans.getBeanProvider(LimitedMethodIndex.class).stream()
                .flatMap(index -> index.all().stream())
                .filter(method -> !method.hasFallback())
                .toList();
        if (throwing.isEmpty()) {
            return;
        }
        List<ControllerAdviceBean> advices = ControllerAdviceBean.findAnnotatedBeans(context);
        Set<Method> reported = new HashSet<>();
        for (String controller : beans.getBeanNamesForAnnotation(Controller.class)) {
            Optional<Method> catchAll = handlerOfRejections(controller, advices)
                    .filter(handler -> !reported.contains(handler) && !mayExpectRejections(handler));
            catchAll.flatMap(handler -> firstReached(controller, throwing)).ifPresent(method -> {
                reported.add(catchAll.get());
                warn(catchAll.get(), method);
            });
        }
    }

    /** The handler that would get a rejection, if it gets any other unchecked exception too. */
    private Optional<Method> handlerOfRejections(String controller, List<ControllerAdviceBean> advices) {
        Class<?> type = typeOf(controller);
        Stream<Class<?>> adviceTypes = advices.stream()
                .filter(advice -> advice.isApplicableToBeanType(type))
                .map(ControllerAdviceBean::getBeanType);
        return Stream.concat(Stream.of(type), adviceTypes)
                .filter(owner -> handlerOf(CallRejectedException.class, owner) != null)
                .findFirst()
                .filter(owner -> Objects.equals(
                        handlerOf(CallRejectedException.class, owner), handlerOf(RuntimeException.class, owner)))
                .map(owner -> handlerOf(RuntimeException.class, owner));
    }

    private static @Nullable Method handlerOf(Class<? extends Throwable> exception, @Nullable Class<?> owner) {
        try {
            return owner == null
                    ? null
                    : new ExceptionHandlerMethodResolver(owner).resolveMethodByExceptionType(exception);
        } catch (IllegalStateException ambiguous) {
            // Spring reports this when the controller first fails, and lets the application start.
            return null;
        }
    }

    /** Whether the handler answers as we would, can pass the rejection on, or may tell it from other exceptions. */
    private static boolean mayExpectRejections(Method handler) {
        ResponseStatus status = AnnotatedElementUtils.findMergedAnnotation(handler, ResponseStatus.class);
        return (status != null && status.code() == HttpStatus.SERVICE_UNAVAILABLE)
                || Arrays.stream(handler.getExceptionTypes())
                        .anyMatch(thrown -> thrown.isAssignableFrom(CallRejectedException.class))
                || mentionsRejections(handler.getDeclaringClass());
    }

    /** A class file names each class that its code tests for or catches. */
    private static boolean mentionsRejections(Class<?> type) {
        try {
            String classFile =
                    new ClassPathResource(ClassUtils.getClassFileName(type), type).getContentAsString(ISO_8859_1);
            return Stream.of(CallRejectedException.class, RejectedExecutionException.class)
                    .anyMatch(rejection -> classFile.contains(rejection.getSimpleName()));
        } catch (IOException unreadable) {
            return true;
        }
    }

    private Optional<LimitedMethod> firstReached(String controller, List<LimitedMethod> methods) {
        Set<String> seen = new HashSet<>();
        Set<Class<?>> types = new HashSet<>();
        Deque<String> next = new ArrayDeque<>(List.of(controller));
        while (!next.isEmpty()) {
            String bean = next.remove();
            if (seen.add(bean) && beans.containsBean(bean)) {
                Class<?> type = typeOf(bean);
                types.add(type);
                if (!mayCatch.computeIfAbsent(type, CatchAllHandlers::mentionsRejections)) {
                    next.addAll(List.of(beans.getDependenciesForBean(bean)));
                }
            }
        }
        return methods.stream()
                .filter(method -> types.contains(ClassUtils.getUserClass(method.beanClass())))
                .findFirst();
    }

    private Class<?> typeOf(String bean) {
        return ClassUtils.getUserClass(
                Objects.requireNonNullElse(AutoProxyUtils.determineTargetClass(beans, bean), Object.class));
    }

    private void warn(Method handler, LimitedMethod method) {
        String owner = handler.getDeclaringClass().getSimpleName();
        beans.getBean(StartupMistakes.class)
                .refuseIfStrict(
                        "The catch-all @ExceptionHandler " + owner + "." + handler.getName() + " also takes the"
                                + " rejections of " + method.description() + ", which has no fallback. Callers get"
                                + " its answer and not 503, and no refusal is logged.",
                        "Add to " + owner + " an @ExceptionHandler for CallRejectedException that throws it again,"
                                + " or give the method a fallback.");
    }
}
