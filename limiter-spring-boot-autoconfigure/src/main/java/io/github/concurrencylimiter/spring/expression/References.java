package io.github.concurrencylimiter.spring.expression;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.TestSlice;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.TypeLocator;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Follows the names in an expression through the declared types, to find a misspelling before a call does. Where a
 * type is unknown, or a subtype could have the member, it gives the benefit of the doubt.
 */
final class References {

    private static final Class<?> UNKNOWN = Object.class;

    private final String subject;
    private final Variables variables;
    private final BeanFactory beans;
    private final TypeLocator types;
    private final List<Member> members = new ArrayList<>();
    private boolean varies;

    References(String subject, Variables variables, BeanFactory beans, TypeLocator types) {
        this.subject = subject;
        this.variables = variables;
        this.beans = beans;
        this.types = types;
    }

    List<Member> members() {
        return members;
    }

    /** Gives the expression's type. */
    Class<?> check(SpelNode expression) {
        return typeOf(expression, null, null);
    }

    boolean varies() {
        return varies;
    }

    int indexOf(VariableReference variable) {
        Integer index = variables.positions().get(variable.toStringAST().substring(1));
        if (index == null) {
            throw new LimiterSetupException(
                    subject + " names " + variable.toStringAST() + ", which is not a parameter.", variables.choices());
        }
        return index;
    }

    /**
     * Checks a node and gives its type.
     *
     * @param receiver the type before the dot, or else the scope
     * @param scope the type of {@code #this}; null outside any brackets, where there is none
     */
    private Class<?> typeOf(SpelNode node, @Nullable Class<?> receiver, @Nullable Class<?> scope) {
        if (node instanceof CompoundExpression) {
            Class<?> type = typeOf(node.getChild(0), receiver, scope);
            if (node.getChild(0) instanceof BeanReference bean && node.getChild(1) instanceof MethodReference call) {
                checkMethodOfBean(bean.getName(), type, call.getName());
            }
            for (int index = 1; index < node.getChildCount(); index++) {
                type = typeOf(node.getChild(index), type, scope);
            }
            return type;
        }
        boolean brackets = node instanceof Selection
                || node instanceof Projection
                || node instanceof Indexer
                || node instanceof InlineMap;
        Class<?> inner = brackets ? UNKNOWN : scope;
        for (int index = 0; index < node.getChildCount(); index++) {
            typeOf(node.getChild(index), inner, inner);
        }
        if (node instanceof PropertyOrFieldReference property) {
            return memberType(receiver, property.getName());
        }
        if (node instanceof MethodReference call) {
            return memberType(receiver, call.getName());
        }
        if (node instanceof VariableReference variable) {
            return scope != null && variable.toStringAST().equals("#this") ? scope : variableType(variable);
        }
        if (node instanceof BeanReference bean) {
            return beanType(bean.getName());
        }
        return node instanceof TypeReference ? namedType(node.getChild(0).toStringAST()) : UNKNOWN;
    }

    private Class<?> variableType(VariableReference variable) {
        varies = true;
        return variables.types().get(indexOf(variable));
    }

    private Class<?> beanType(String name) {
        varies = true;
        if (!beans.containsBean(name)) {
            if (TestSlice.isMarked(beans)) {
                return UNKNOWN;
            }
            throw new LimiterSetupException(
                    subject + " names @" + name + ", which is not a bean.", "Correct the name.");
        }
        Class<?> type = beans.getType(name, false);
        return type == null ? UNKNOWN : ClassUtils.getUserClass(type);
    }

    /** Only a class can tell: a bean that is declared by an interface, or an abstract class, may have more methods. */
    private void checkMethodOfBean(String bean, Class<?> type, String method) {
        if (type != UNKNOWN
                && !Modifier.isAbstract(type.getModifiers())
                && Stream.of(type.getMethods()).noneMatch(each -> each.getName().equals(method))) {
            throw new LimiterSetupException(
                    subject + " calls " + method + ", which is no public method of the bean '" + bean + "'.",
                    "Correct the name, or make the method public.");
        }
    }

    private Class<?> namedType(String name) {
        varies = true;
        try {
            return types.findType(name);
        } catch (EvaluationException failure) {
            throw new LimiterSetupException(
                    subject + " names the type " + name + ", which does not exist.", "Give its full name.", failure);
        }
    }

    private Class<?> memberType(@Nullable Class<?> receiver, String name) {
        if (receiver == null) {
            throw new LimiterSetupException(
                    subject + " has a bare name: '" + name + "' lacks its #, or its @ if it is a bean.",
                    variables.choices());
        }
        Class<?> owner = ClassUtils.resolvePrimitiveIfNecessary(receiver);
        Set<String> names = Set.of(name, "get" + StringUtils.capitalize(name), "is" + StringUtils.capitalize(name));
        List<Member> found = Stream.<Member>concat(Stream.of(owner.getMethods()), Stream.of(owner.getFields()))
                .filter(member -> names.contains(member.getName()))
                .toList();
        // On a Class, SpEL also finds the static members of the class that it stands for.
        if (found.isEmpty() && Modifier.isFinal(owner.getModifiers()) && !owner.isArray() && owner != Class.class) {
            throw new LimiterSetupException(
                    subject + " names '" + name + "', which " + owner.getSimpleName() + " does not have.",
                    "Name a public accessor, method or field.");
        }
        members.addAll(found);
        List<Class<?>> results = found.stream()
                .<Class<?>>map(
                        member -> member instanceof Field field ? field.getType() : ((Method) member).getReturnType())
                .distinct()
                .toList();
        return results.size() == 1 ? results.get(0) : UNKNOWN;
    }
}
