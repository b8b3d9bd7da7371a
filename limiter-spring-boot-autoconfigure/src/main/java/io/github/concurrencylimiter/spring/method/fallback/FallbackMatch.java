package io.github.concurrencylimiter.spring.method.fallback;

import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import java.lang.reflect.Method;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;

/**
 * One way to call a method as the fallback of another.
 *
 * @param copied how many of the call's arguments it is given: all or none
 * @param cause the type of the parameter that follows those, if it has one
 * @param spread whether the last arguments go into its varargs parameter
 */
record FallbackMatch(
        Declaration declaration,
        Method method,
        int copied,
        @Nullable Class<?> cause,
        boolean spread) {

    /** Without a {@code suspend} function's continuation. */
    static int arityOf(Method method) {
        return method.getParameterCount() - (KotlinDetector.isSuspendingFunction(method) ? 1 : 0);
    }

    int argumentCount() {
        return copied + (cause == null ? 0 : 1);
    }

    /** Whether the parameters are of the limited method's own classes. */
    boolean isExact() {
        return fitsInNumberAndCause()
                && IntStream.range(0, copied)
                        .allMatch(
                                index -> taken(index).toClass() == given(index).toClass());
    }

    /** Whether the limited method could pass its arguments itself. */
    boolean isApplicable() {
        return fitsInNumberAndCause() && IntStream.range(0, copied).allMatch(this::accepts);
    }

    /** Whether the other could take whatever this one takes. */
    boolean isAsSpecificAs(FallbackMatch other) {
        return IntStream.range(0, copied)
                .allMatch(index -> JavaTypes.accepts(
                        other.taken(index).toClass(), taken(index).toClass()));
    }

    /** The type as which the call has an argument. */
    ResolvableType given(int index) {
        return declaration.parameterType(index);
    }

    /** The type as which the fallback takes an argument. */
    ResolvableType taken(int index) {
        int last = method.getParameterCount() - 1;
        return spread && index >= last
                ? ResolvableType.forMethodParameter(method, last, declaration.beanClass())
                        .getComponentType()
                : ResolvableType.forMethodParameter(method, index, declaration.beanClass());
    }

    boolean typeArgumentsConflict(int index) {
        return JavaTypes.argumentsConflict(taken(index), given(index))
                && !KotlinTypes.accepts(method, declaration.method(), index);
    }

    /** The value class of an argument that the call has as its bare content, and the fallback takes as an object. */
    @Nullable
    Class<?> toBox(int index) {
        Class<?> valueClass = KotlinTypes.unboxedAt(declaration.method(), index);
        return valueClass != null
                        && !takesUnboxed(index)
                        && taken(index).toClass().isAssignableFrom(valueClass)
                ? valueClass
                : null;
    }

    private boolean takesUnboxed(int index) {
        return !spread && KotlinTypes.unboxedAt(method, index) != null;
    }

    private boolean fitsInNumberAndCause() {
        boolean inNumber = spread
                ? method.isVarArgs() && argumentCount() >= arityOf(method) - 1
                : argumentCount() == arityOf(method);
        return inNumber && (cause == null || taken(copied).toClass() == cause);
    }

    private boolean accepts(int index) {
        Class<?> valueClass = KotlinTypes.unboxedAt(declaration.method(), index);
        if (valueClass != null || takesUnboxed(index)) {
            return toBox(index) != null || (!spread && valueClass == KotlinTypes.unboxedAt(method, index));
        }
        return JavaTypes.accepts(taken(index).toClass(), given(index).toClass()) && !typeArgumentsConflict(index);
    }
}
