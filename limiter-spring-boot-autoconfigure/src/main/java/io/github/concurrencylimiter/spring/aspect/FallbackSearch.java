package io.github.concurrencylimiter.spring.aspect;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.aspect.Declaration.Origin;
import io.github.concurrencylimiter.spring.support.LimiterNames;
import io.github.concurrencylimiter.spring.support.LimiterSetupException;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the fallback of one limited method, or says which signatures would fit. */
final class FallbackSearch {

    /** In order of preference. */
    private static final List<Class<?>> CAUSE_TYPES = List.of(
            Rejection.class,
            CallRejectedException.class,
            RejectedExecutionException.class,
            RuntimeException.class,
            Exception.class,
            Throwable.class,
            Serializable.class,
            Object.class);

    private final Declaration declaration;
    private final Hierarchy hierarchy;
    private final List<Class<?>> parameters;

    FallbackSearch(Declaration declaration) {
        this.declaration = declaration;
        this.hierarchy = new Hierarchy(declaration.beanClass());
        this.parameters = parametersOf(declaration.method());
    }

    /** Kotlin adds a suffix to the name of a function that takes a value class. */
    static boolean isNamed(Method method, String name) {
        return method.getName().equals(name) || method.getName().startsWith(name + "-");
    }

    /** The methods of the fallback's name, nearest first. */
    List<Method> candidates() {
        return hierarchy.methods().stream()
                .filter(method -> isNamed(method, declaration.fallback()))
                .map(hierarchy::writtenFormOf)
                .filter(method -> !method.equals(declaration.method()))
                .distinct()
                .toList();
    }

    Fallback find() {
        List<Method> candidates = candidates();
        Fallback fallback = Stream.of(parameters, List.<Class<?>>of())
                .flatMap(copied -> Stream.concat(
                        CAUSE_TYPES.stream().flatMap(cause -> taking(candidates, copied, cause)),
                        taking(candidates, copied, null)))
                .findFirst()
                .orElseThrow(() -> noneFits(candidates));
        check(fallback.method());
        return fallback;
    }

    private Stream<Fallback> taking(List<Method> candidates, List<Class<?>> copied, @Nullable Class<?> cause) {
        List<Class<?>> wanted = new ArrayList<>(copied);
        if (cause != null) {
            wanted.add(cause);
        }
        return candidates.stream()
                .filter(candidate -> parametersOf(candidate).equals(wanted))
                .map(candidate -> new Fallback(candidate, copied.size(), cause));
    }

    /** With the bean's type arguments filled in, and without a {@code suspend} function's continuation. */
    private List<Class<?>> parametersOf(Method method) {
        int count = method.getParameterCount() - (KotlinDetector.isSuspendingFunction(method) ? 1 : 0);
        return IntStream.range(0, count)
                .<Class<?>>mapToObj(index -> ResolvableType.forMethodParameter(method, index, declaration.beanClass())
                        .resolve(method.getParameterTypes()[index]))
                .toList();
    }

    private void check(Method fallback) {
        if (KotlinDetector.isSuspendingFunction(fallback)
                && !KotlinDetector.isSuspendingFunction(declaration.method())) {
            throw unfit(fallback, "suspends, and the method does not", "Remove 'suspend' from the fallback.");
        }
        ResolvableType returned = ResolvableType.forMethodReturnType(fallback, declaration.beanClass());
        if (!(returnsNothing(declaration.method()) ? returnsNothing(fallback) : fits(returned))) {
            String wanted = shortName(declaration.returnType());
            throw unfit(
                    fallback,
                    "returns " + shortName(returned) + ", not " + wanted,
                    "Make it return " + wanted + "." + hintForTypes());
        }
        for (Class<?> thrown : fallback.getExceptionTypes()) {
            boolean checked = !RuntimeException.class.isAssignableFrom(thrown) && !Error.class.isAssignableFrom(thrown);
            if (checked && !ReflectionUtils.declaresException(declaration.method(), thrown)) {
                throw unfit(
                        fallback,
                        "declares " + thrown.getSimpleName() + ", which the method does not",
                        "Catch it in the fallback, or declare it on the method.");
            }
        }
    }

    private static boolean returnsNothing(Method method) {
        return new MethodParameter(method, -1).getParameterType() == void.class;
    }

    private boolean fits(ResolvableType returned) {
        ResolvableType wanted = declaration.returnType();
        boolean comparable = wanted.hasGenerics()
                && returned.hasGenerics()
                && !wanted.hasUnresolvableGenerics()
                && !returned.hasUnresolvableGenerics();
        return comparable
                ? wanted.isAssignableFrom(returned)
                : ClassUtils.isAssignable(wanted.toClass(), returned.toClass());
    }

    private LimiterSetupException unfit(Method fallback, String problem, String action) {
        return new LimiterSetupException(
                declaration.where() + " has the fallback " + Declaration.describe(fallback) + ", which " + problem
                        + ".",
                action);
    }

    private LimiterSetupException noneFits(List<Method> candidates) {
        String start = declaration.where() + " names the fallback '" + declaration.fallback() + "', ";
        String signatures = "one of these methods, of any visibility:" + signaturesThatFit()
                + "\nCallRejectedException, or a supertype of it, may stand for Rejection." + hintForTypes();
        if (!candidates.isEmpty()) {
            String found =
                    candidates.stream().map(Declaration::describe).sorted().collect(Collectors.joining(", "));
            return new LimiterSetupException(
                    start + "whose parameters do not fit: " + found + ".", "Write " + signatures);
        }
        List<String> others = hierarchy.methods().stream()
                .map(Method::getName)
                .filter(name -> !name.equals(declaration.method().getName()))
                .toList();
        return new LimiterSetupException(
                start + "which does not exist.",
                LimiterNames.nearest(declaration.fallback(), others)
                                .map(nearest -> "Did you mean '" + nearest + "'? Otherwise write ")
                                .orElse("Write ")
                        + signatures);
    }

    private String signaturesThatFit() {
        String same = parameters.stream().map(Class::getSimpleName).collect(Collectors.joining(", "));
        String start = "\n    " + shortName(declaration.returnType()) + " " + declaration.fallback() + "(";
        return Stream.of(same.isEmpty() ? "Rejection" : same + ", Rejection", same, "Rejection", "")
                .distinct()
                .map(list -> start + list + ")")
                .collect(Collectors.joining());
    }

    private String hintForTypes() {
        return declaration.origin() == Origin.TYPE
                ? "\nThe annotation is on a type, so each public method needs a fallback. Annotate methods to limit fewer."
                : "";
    }

    private static String shortName(ResolvableType type) {
        return type.toString().replaceAll("[\\w.]+[.$]", "");
    }
}
