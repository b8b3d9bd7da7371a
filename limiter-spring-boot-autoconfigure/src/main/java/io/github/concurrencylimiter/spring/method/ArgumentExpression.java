package io.github.concurrencylimiter.spring.method;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import java.lang.reflect.Member;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;

/**
 * The {@code key} or {@code weight} of an annotation, parsed and checked. Only that text is ever parsed, never a call's
 * arguments.
 */
final class ArgumentExpression {

    private static final int NONE = -1;

    private final String subject;
    private final SpelExpression expression;
    private final ExpressionReferences references;
    private final Class<?> type;
    private final StandardEvaluationContext shared = new StandardEvaluationContext();

    /** The parameter that is the whole expression, which needs no evaluation. */
    private final int soleParameter;

    private ArgumentExpression(
            String attribute, String text, String examples, Declaration declaration, ConfigurableBeanFactory beans) {
        subject = "The " + attribute + " \"" + text + "\" of " + declaration.where();
        try {
            // Elsewhere in Spring an annotation's expression may stand in #{...}.
            expression = new SpelExpressionParser().parseRaw(text.replaceFirst("(?s)^#\\{(.+)}$", "$1"));
        } catch (ParseException | IllegalStateException failure) {
            throw new LimiterSetupException(
                    subject + " does not parse: " + failure.getMessage(),
                    "Write a SpEL expression, such as " + examples + ".",
                    failure);
        }
        shared.setBeanResolver(new BeanFactoryResolver(beans));
        shared.setTypeLocator(new StandardTypeLocator(beans.getBeanClassLoader()));
        references = new ExpressionReferences(subject, declaration, beans, shared.getTypeLocator());
        type = references.check(expression.getAST());
        soleParameter = expression.getAST() instanceof VariableReference variable ? references.indexOf(variable) : NONE;
    }

    static ArgumentExpression key(Declaration declaration, ConfigurableBeanFactory beans) {
        ArgumentExpression key = new ArgumentExpression(
                "key", declaration.options().key(), "#tenant or #order.customerId", declaration, beans);
        key.references.requireVarying();
        return key;
    }

    static ArgumentExpression weight(String text, Declaration declaration, ConfigurableBeanFactory beans) {
        return new ArgumentExpression("weight", text, "4 or #ids.size()", declaration, beans);
    }

    /** The start of a message about it. */
    String subject() {
        return subject;
    }

    /** {@code Object} where declared types do not tell. */
    Class<?> type() {
        return type;
    }

    /** Whether two calls may get different values. */
    boolean varies() {
        return references.varies();
    }

    /** What the expression reaches by reflection, as far as declared types tell. */
    List<Member> members() {
        return references.members();
    }

    @Nullable
    Object evaluate(@Nullable Object[] arguments) {
        return soleParameter == NONE ? interpret(arguments) : arguments[soleParameter];
    }

    private @Nullable Object interpret(@Nullable Object[] arguments) {
        StandardEvaluationContext context = new StandardEvaluationContext() {
            @Override
            public @Nullable Object lookupVariable(String name) {
                Integer index = references.parameters().get(name);
                return index == null ? null : arguments[index];
            }
        };
        shared.applyDelegatesTo(context);
        try {
            return expression.getValue(context);
        } catch (EvaluationException | ArithmeticException failure) {
            throw new IllegalArgumentException(subject + " cannot be evaluated: " + failure.getMessage(), failure);
        }
    }
}
