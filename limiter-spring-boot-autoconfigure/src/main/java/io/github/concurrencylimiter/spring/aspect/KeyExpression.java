package io.github.concurrencylimiter.spring.aspect;

import io.github.concurrencylimiter.spring.support.LimiterSetupException;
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

/** The {@code key} of an annotation, parsed and checked. Only that text is ever parsed, never a call's arguments. */
final class KeyExpression {

    private static final int NONE = -1;

    private final String subject;
    private final SpelExpression expression;
    private final KeyReferences references;
    private final StandardEvaluationContext shared = new StandardEvaluationContext();

    /** The parameter that is the whole key, which needs no evaluation. */
    private final int soleParameter;

    KeyExpression(Declaration declaration, ConfigurableBeanFactory beans) {
        subject = "The key \"" + declaration.key() + "\" of " + declaration.where();
        try {
            expression = new SpelExpressionParser().parseRaw(declaration.key());
        } catch (ParseException | IllegalStateException failure) {
            throw new LimiterSetupException(
                    subject + " does not parse: " + failure.getMessage(),
                    "Write a SpEL expression, such as #tenant or #order.customerId.",
                    failure);
        }
        shared.setBeanResolver(new BeanFactoryResolver(beans));
        shared.setTypeLocator(new StandardTypeLocator(beans.getBeanClassLoader()));
        references = new KeyReferences(subject, declaration, beans, shared.getTypeLocator());
        references.check(expression.getAST());
        soleParameter = expression.getAST() instanceof VariableReference variable ? references.indexOf(variable) : NONE;
    }

    /** What the expression reaches by reflection, as far as declared types tell. */
    List<Member> members() {
        return references.members();
    }

    Object evaluate(@Nullable Object[] arguments) {
        Object key = soleParameter == NONE ? interpret(arguments) : arguments[soleParameter];
        if (key == null) {
            throw new IllegalArgumentException(
                    subject + " is null. Give such calls a key with ?:, as in #tenant ?: ''.");
        }
        return key;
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
        } catch (EvaluationException failure) {
            throw new IllegalArgumentException(subject + " cannot be evaluated: " + failure.getMessage(), failure);
        }
    }
}
