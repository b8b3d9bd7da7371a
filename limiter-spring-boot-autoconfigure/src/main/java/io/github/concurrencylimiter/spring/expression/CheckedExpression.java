package io.github.concurrencylimiter.spring.expression;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import java.lang.reflect.Member;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelEvaluationException;
import org.springframework.expression.spel.SpelMessage;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;

/** A SpEL expression whose names were checked at start-up. Only its own text is ever parsed, never a variable's value. */
public final class CheckedExpression {

    private static final int NONE = -1;
    private static final Set<SpelMessage> MET_NULL = Set.of(
            SpelMessage.PROPERTY_OR_FIELD_NOT_READABLE_ON_NULL,
            SpelMessage.METHOD_CALL_ON_NULL_OBJECT_NOT_ALLOWED,
            SpelMessage.CANNOT_INDEX_INTO_NULL_VALUE);

    private final String subject;
    private final Variables variables;
    private final SpelExpression expression;
    private final References references;
    private final Class<?> type;

    /** Holds the resolvers, and so their caches, for all calls. */
    private final StandardEvaluationContext shared = new StandardEvaluationContext();

    /** The variable that is the whole expression, which needs no evaluation. */
    private final int soleVariable;

    /**
     * Parses and checks the text, or stops the start.
     *
     * @param subject the start of a message about it
     */
    public CheckedExpression(String subject, String text, String examples, Variables variables, BeanFactory beans) {
        this.subject = subject;
        this.variables = variables;
        try {
            // Elsewhere in Spring an expression may stand in #{...}.
            expression = new SpelExpressionParser().parseRaw(text.replaceFirst("(?s)^#\\{(.+)}$", "$1"));
        } catch (ParseException | IllegalStateException failure) {
            throw new LimiterSetupException(
                    subject + " does not parse: " + failure.getMessage(),
                    "Write a SpEL expression, such as " + examples + ".");
        }
        shared.setBeanResolver(new BeanFactoryResolver(beans));
        if (beans instanceof ConfigurableBeanFactory configurable) {
            shared.setTypeLocator(new StandardTypeLocator(configurable.getBeanClassLoader()));
        }
        references = new References(subject, variables, beans, shared.getTypeLocator());
        type = references.check(expression.getAST());
        soleVariable = expression.getAST() instanceof VariableReference variable ? references.indexOf(variable) : NONE;
    }

    /** The start of a message about it. */
    public String subject() {
        return subject;
    }

    /** {@code Object} where declared types do not tell. */
    public Class<?> type() {
        return type;
    }

    /** Whether two calls may get different values. */
    public boolean varies() {
        return references.varies();
    }

    /** What the expression reaches by reflection, as far as declared types tell. */
    public List<Member> members() {
        return references.members();
    }

    /** Its value, which is null if it meets null on its way, as {@code #order.customer} does with no order. */
    public @Nullable Object evaluate(@Nullable Object[] values) {
        return soleVariable == NONE ? interpret(values) : values[soleVariable];
    }

    private @Nullable Object interpret(@Nullable Object[] values) {
        StandardEvaluationContext context = new StandardEvaluationContext() {
            @Override
            public @Nullable Object lookupVariable(String name) {
                Integer index = variables.positions().get(name);
                return index == null ? null : values[index];
            }
        };
        shared.applyDelegatesTo(context);
        try {
            return expression.getValue(context);
        } catch (EvaluationException | ArithmeticException failure) {
            if (failure instanceof SpelEvaluationException spel && MET_NULL.contains(spel.getMessageCode())) {
                return null;
            }
            throw new IllegalArgumentException(subject + " cannot be evaluated: " + failure.getMessage(), failure);
        }
    }
}
