package io.github.concurrencylimiter.spring.method;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.expression.CheckedExpression;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * The {@code weight} of an annotation. Its value must be a number already: SpEL's own conversion would cut 1.5 to 1, and
 * take a list of ids for its first id.
 */
record Weight(CheckedExpression expression) {

    private static final String REMEDY = "Write a whole number from 1 up, or an expression such as #ids.size().";

    Weight {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(expression.type());
        if (!Number.class.isAssignableFrom(type) && !type.isAssignableFrom(Integer.class)) {
            throw new LimiterSetupException(
                    expression.subject() + " is of type " + type.getSimpleName() + ", which is not a number.", REMEDY);
        }
    }

    boolean isConstant() {
        return !expression.varies();
    }

    int constant() {
        try {
            return toWeight(expression.evaluate(new Object[0]));
        } catch (IllegalArgumentException mistake) {
            throw new LimiterSetupException(String.valueOf(mistake.getMessage()), REMEDY, mistake);
        }
    }

    /** A call with nothing to weigh, such as an empty list or none, is still a call. */
    int of(@Nullable Object[] arguments) {
        Object value = expression.evaluate(arguments);
        return value == null || (value instanceof Number number && number.doubleValue() == 0) ? 1 : toWeight(value);
    }

    private int toWeight(@Nullable Object value) {
        if (value instanceof Number number) {
            double weight = number.doubleValue();
            if (weight >= 1 && weight % 1 == 0) {
                // The cast saturates, and the limiter takes any weight above its limit for all of that.
                return (int) weight;
            }
        }
        // Anything but a number may be a user's data, which does not belong in a log.
        Object shown = value == null || value instanceof Number
                ? value
                : "of type " + value.getClass().getSimpleName();
        throw new IllegalArgumentException(
                expression.subject() + " must be a whole number from 1 up, but is " + shown + ".");
    }
}
