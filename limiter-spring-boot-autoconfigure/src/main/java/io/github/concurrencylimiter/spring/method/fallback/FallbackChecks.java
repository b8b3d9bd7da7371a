package io.github.concurrencylimiter.spring.method.fallback;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.method.declaration.AnnotatedMethods;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Refuses a fallback that cannot stand in for its method. */
final class FallbackChecks {

    private final FallbackMatch match;
    private final Declaration declaration;
    private final Method fallback;

    FallbackChecks(FallbackMatch match) {
        this.match = match;
        this.declaration = match.declaration();
        this.fallback = match.method();
    }

    void run() {
        if (KotlinDetector.isSuspendingFunction(fallback)
                && !KotlinDetector.isSuspendingFunction(declaration.method())) {
            throw unfit("suspends, and the method does not", "Remove 'suspend' from the fallback.");
        }
        checkResult();
        checkExceptions();
        checkTypeArguments();
        checkForACircle();
    }

    /** A fallback that is limited itself may be rejected, and go on to a fallback of its own. */
    private void checkForACircle() {
        AnnotatedMethods annotated = new AnnotatedMethods(declaration.beanClass());
        Set<String> chain = new LinkedHashSet<>(List.of(declaration.where()));
        Set<Method> met = new HashSet<>(List.of(declaration.method()));
        Declaration next = annotated.of(fallback);
        while (next != null && !next.fallback().isEmpty()) {
            if (!met.add(next.method())) {
                throw new LimiterSetupException(
                        "Fallbacks form a circle, which a rejected call would never leave: "
                                + String.join(" -> ", chain) + " -> " + next.where() + ".",
                        "End it with a fallback that is not limited, or that has no fallback of its own.");
            }
            chain.add(next.where());
            next = annotated.of(new FallbackSearch(next).find().method());
        }
    }

    private void checkResult() {
        if (fallback.getReturnType() != void.class
                && KotlinTypes.accepts(declaration.method(), fallback, KotlinTypes.RESULT)) {
            return;
        }
        ResolvableType wanted = declaration.returnType();
        ResolvableType returned = ResolvableType.forMethodReturnType(fallback, declaration.beanClass());
        String problem = "returns " + Declaration.describe(returned) + ", not " + Declaration.describe(wanted);
        String action = "Make it return " + Declaration.describe(wanted) + "." + declaration.hintForFallbacks();
        if (!returnsFittingClass(wanted.toClass(), returned) || JavaTypes.argumentsConflict(wanted, returned)) {
            throw unfit(problem, action);
        }
    }

    private boolean returnsFittingClass(Class<?> wanted, ResolvableType returned) {
        if (!isOwnVariable(returned.getType())) {
            return returnsNothing(declaration.method())
                    ? returnsNothing(fallback)
                    : JavaTypes.accepts(wanted, returned.toClass());
        }
        if (returnsNothing(declaration.method()) || JavaTypes.accepts(wanted, returned.toClass())) {
            return true;
        }
        // Java would infer the variable from the wanted result, and from the arguments that it is also the type of.
        return !JavaTypes.areUnrelated(ClassUtils.resolvePrimitiveIfNecessary(wanted), returned.toClass())
                && IntStream.range(0, match.copied())
                        .filter(index ->
                                returned.getType().equals(match.taken(index).getType()))
                        .allMatch(index ->
                                JavaTypes.accepts(wanted, match.given(index).toClass()));
    }

    private void checkExceptions() {
        Type[] written = fallback.getGenericExceptionTypes();
        for (int index = 0; index < written.length; index++) {
            Class<?> thrown = fallback.getExceptionTypes()[index];
            boolean unchecked = RuntimeException.class.isAssignableFrom(thrown)
                    || Error.class.isAssignableFrom(thrown)
                    || (isOwnVariable(written[index]) && thrown.isAssignableFrom(RuntimeException.class));
            if (!unchecked && !ReflectionUtils.declaresException(declaration.method(), thrown)) {
                throw unfit(
                        "declares " + thrown.getSimpleName() + ", which the method does not",
                        "Catch it in the fallback, or declare it on the method.");
            }
        }
    }

    private void checkTypeArguments() {
        for (int index = 0; index < match.copied(); index++) {
            if (match.typeArgumentsConflict(index)) {
                String given = Declaration.describe(match.given(index));
                throw unfit(
                        "takes " + Declaration.describe(match.taken(index)) + " and is given " + given,
                        "Make it take " + given + ".");
            }
        }
    }

    /** A type variable of the fallback itself, and not of its class. */
    private boolean isOwnVariable(Type type) {
        return type instanceof TypeVariable<?> variable && fallback.equals(variable.getGenericDeclaration());
    }

    private static boolean returnsNothing(Method method) {
        return new MethodParameter(method, -1).getParameterType() == void.class;
    }

    private LimiterSetupException unfit(String problem, String action) {
        return new LimiterSetupException(describe(problem), action);
    }

    private String describe(String problem) {
        return declaration.where() + " has the fallback " + Declaration.describe(fallback) + ", which " + problem + ".";
    }
}
