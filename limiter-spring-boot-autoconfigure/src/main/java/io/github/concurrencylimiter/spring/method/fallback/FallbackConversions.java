package io.github.concurrencylimiter.spring.method.fallback;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a compiler would add around a call of the fallback, and reflection does not: boxing, varargs and widening. */
final class FallbackConversions {

    private FallbackConversions() {}

    /** From the call's arguments and the cause, to the fallback's parameters. Null if they are the same. */
    static @Nullable UnaryOperator<@Nullable Object[]> ofArguments(FallbackMatch match) {
        Map<Integer, UnaryOperator<@Nullable Object>> boxings = new HashMap<>();
        for (int index = 0; index < match.copied(); index++) {
            Class<?> valueClass = match.toBox(index);
            if (valueClass != null) {
                boxings.put(index, KotlinTypes.boxing(valueClass));
            }
        }
        if (boxings.isEmpty() && !match.spread()) {
            return null;
        }
        return arguments -> {
            boxings.forEach((index, boxing) -> arguments[index] = boxing.apply(arguments[index]));
            return match.spread() ? packed(arguments, match.method()) : arguments;
        };
    }

    private static @Nullable Object[] packed(@Nullable Object[] arguments, Method method) {
        int last = method.getParameterCount() - 1;
        Object rest = Array.newInstance(method.getParameterTypes()[last].getComponentType(), arguments.length - last);
        for (int index = last; index < arguments.length; index++) {
            Array.set(rest, index - last, arguments[index]);
        }
        @Nullable Object[] packed = Arrays.copyOf(arguments, last + 1);
        packed[last] = rest;
        return packed;
    }

    /** From the fallback's result to the limited method's. Null if they are the same. */
    static @Nullable UnaryOperator<@Nullable Object> ofResult(FallbackMatch match) {
        Method limited = match.declaration().method();
        Class<?> valueClass = KotlinTypes.unboxedAt(match.method(), KotlinTypes.RESULT);
        if (valueClass != null
                && KotlinTypes.unboxedAt(limited, KotlinTypes.RESULT) == null
                && KotlinTypes.accepts(limited, match.method(), KotlinTypes.RESULT)) {
            return KotlinTypes.boxing(valueClass);
        }
        Class<?> wanted = limited.getReturnType();
        if (!JavaTypes.widens(wanted, match.method().getReturnType())) {
            return null;
        }
        return result -> {
            Object widened = Array.newInstance(wanted, 1);
            Array.set(widened, 0, result);
            return Array.get(widened, 0);
        };
    }
}
