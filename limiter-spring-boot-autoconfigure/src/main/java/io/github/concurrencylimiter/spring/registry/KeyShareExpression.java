package io.github.concurrencylimiter.spring.registry;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.TestSlice;
import io.github.concurrencylimiter.spring.settings.SettingText;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/** The setting {@code key-share}: a SpEL expression that gives the share of {@code #key}, and may call beans. */
final class KeyShareExpression implements Function<Object, @Nullable Integer> {

    private static final String EXAMPLE = "Write an expression such as \"@plans.shareOf(#key)\", in quotes.";
    private static final Set<String> VARIABLES = Set.of("#key", "#this");

    // Inside these a bare name is no mistake: it is a map's key, or belongs to an element.
    private static final Set<Class<?>> WITH_OWN_NAMES =
            Set.of(InlineMap.class, Indexer.class, Selection.class, Projection.class);

    private final String subject;
    private final BeanFactory beans;
    private final SpelExpression expression;

    // Holds the resolvers, and so their caches, for all calls.
    private final StandardEvaluationContext shared = new StandardEvaluationContext();

    KeyShareExpression(String setting, String text, BeanFactory beans) {
        this.subject = setting + " (" + SettingText.quote(text) + ")";
        this.beans = beans;
        try {
            // Elsewhere in Spring a setting's expression stands in #{...}.
            expression = new SpelExpressionParser().parseRaw(text.replaceFirst("(?s)^#\\{(.+)}$", "$1"));
        } catch (ParseException | IllegalStateException failure) {
            throw new LimiterSetupException(subject + " does not parse: " + failure.getMessage(), EXAMPLE);
        }
        shared.setBeanResolver(new BeanFactoryResolver(beans));
        check(expression.getAST(), false);
    }

    @Override
    public @Nullable Integer apply(Object key) {
        StandardEvaluationContext context = new StandardEvaluationContext();
        shared.applyDelegatesTo(context);
        context.setVariable("key", key);
        return expression.getValue(context, Integer.class);
    }

    private void check(SpelNode node, boolean mayBeABareName) {
        String text = node.toStringAST();
        if (node instanceof VariableReference && !VARIABLES.contains(text)) {
            throw new LimiterSetupException(subject + " uses " + text + ", but the only variable is #key.", EXAMPLE);
        }
        if ((node instanceof PropertyOrFieldReference || node instanceof MethodReference) && !mayBeABareName) {
            throw new LimiterSetupException(
                    subject + " uses the bare name " + text + ". A bean needs @ before it, and the key #.", EXAMPLE);
        }
        if (node instanceof BeanReference bean && !beans.containsBean(bean.getName()) && !TestSlice.isMarked(beans)) {
            throw new LimiterSetupException(
                    subject + " names the bean '" + bean.getName() + "', which does not exist.", "Correct the name.");
        }
        boolean chain = node instanceof CompoundExpression;
        for (int index = 0; index < node.getChildCount(); index++) {
            boolean inherited = mayBeABareName && !(node instanceof MethodReference);
            check(node.getChild(index), inherited || (chain && index > 0) || WITH_OWN_NAMES.contains(node.getClass()));
        }
        if (chain
                && node.getChild(0) instanceof BeanReference bean
                && node.getChild(1) instanceof MethodReference method) {
            checkMethod(bean.getName(), method.getName());
        }
    }

    /** Only a class can tell: a bean that is declared by an interface, or an abstract class, may have more methods. */
    private void checkMethod(String bean, String method) {
        Class<?> type = beans.containsBean(bean) ? beans.getType(bean, false) : null;
        if (type != null
                && !Modifier.isAbstract(type.getModifiers())
                && Arrays.stream(type.getMethods())
                        .noneMatch(each -> each.getName().equals(method))) {
            throw new LimiterSetupException(
                    subject + " calls " + method + ", which is no public method of the bean '" + bean + "'.",
                    "Correct the name, or make the method public.");
        }
    }
}
