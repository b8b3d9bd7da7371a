package io.github.concurrencylimiter.spring.method.fallback;

import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Java's rules for what may be passed and returned. */
final class JavaTypes {

    /** Each widens to those after it. So does {@code char}, from {@code int} on. */
    private static final List<Class<?>> NUMBERS =
            List.of(byte.class, short.class, int.class, long.class, float.class, double.class);

    private JavaTypes() {}

    /** Whether a value may be assigned, with boxing and widening, leaving type arguments aside. */
    static boolean accepts(Class<?> target, Class<?> value) {
        return ClassUtils.isAssignable(target, value) || widens(target, value);
    }

    static boolean widens(Class<?> target, Class<?> value) {
        Class<?> primitive = MethodType.methodType(value).unwrap().returnType();
        int from = NUMBERS.indexOf(primitive == char.class ? short.class : primitive);
        return from >= 0 && NUMBERS.indexOf(target) > from;
    }

    /**
     * Whether type arguments are sure to forbid the assignment. Raw types and type variables get the benefit of the doubt,
     * which {@link ResolvableType#isAssignableFrom} does not give them.
     */
    static boolean argumentsConflict(ResolvableType target, ResolvableType value) {
        if (target.isArray()) {
            return argumentsConflict(target.getComponentType(), value.getComponentType());
        }
        ResolvableType[] wanted = target.getGenerics();
        ResolvableType[] given = value.as(target.toClass()).getGenerics();
        return wanted.length == given.length
                && IntStream.range(0, wanted.length).anyMatch(index -> excludes(wanted[index], given[index]));
    }

    private static boolean excludes(ResolvableType wanted, ResolvableType given) {
        Class<?> wantedClass = wanted.resolve();
        if (wantedClass == null) {
            return false;
        }
        boolean wantsOneType = !(wanted.getType() instanceof WildcardType || wanted.getType() instanceof TypeVariable);
        if (wantsOneType && given.getType() instanceof WildcardType) {
            return true;
        }
        Class<?> givenClass = given.resolve();
        if (givenClass == null) {
            return false;
        }
        if (wanted.getType() instanceof TypeVariable || given.getType() instanceof TypeVariable) {
            return areUnrelated(wantedClass, givenClass);
        }
        if (wanted.getType() instanceof WildcardType wildcard) {
            return wildcard.getLowerBounds().length > 0
                    ? !givenClass.isAssignableFrom(wantedClass)
                    : !wantedClass.isAssignableFrom(givenClass) || argumentsConflict(wanted, given);
        }
        return wantedClass != givenClass || argumentsConflict(wanted, given);
    }

    /** Whether no type can be a subtype of both. */
    static boolean areUnrelated(Class<?> first, Class<?> second) {
        boolean couldBeCombined = (first.isInterface() || second.isInterface())
                && !Modifier.isFinal(first.getModifiers() | second.getModifiers());
        return !couldBeCombined && !ClassUtils.isAssignable(first, second) && !ClassUtils.isAssignable(second, first);
    }
}
