package io.github.concurrencylimiter.spring.method;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.TypeLocator;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Indexer;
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
final class ExpressionReferences {

    private static final Class<?> UNKNOWN = Object.class;

    private final String subject;
    private final Declaration declaration;
    private final BeanFactory beans;
    private final TypeLocator types;
    private final Map<String, Integer> parameters = new LinkedHashMap<>();
    private final List<Member> members = new ArrayList<>();
    private final String choices;
    private boolean varies;

    ExpressionReferences(String subject, Declaration declaration, BeanFactory beans, TypeLocator types) {
        this.subject = subject;
        this.declaration = declaration;
        this.beans = beans;
        this.types = types;
        addNames(declaration.declared());
        addNames(declaration.method());
        int count = declaration.method().getParameterCount();
        if (parameters.isEmpty()) {
            choices = count == 0
                    ? "Give the method a parameter for it, or ask a bean, as in @tenants.current()."
                    : "Compile with -parameters to use names, or write #p0 for the first parameter.";
        } else {
            choices = parameters.keySet().stream().collect(Collectors.joining(", #", "Use one of: #", "."));
        }
        for (int index = 0; index < count; index++) {
            parameters.putIfAbsent("p" + index, index);
            parameters.putIfAbsent("a" + index, index);
        }
    }

    private void addNames(Method method) {
        String[] names = new DefaultParameterNameDiscoverer().getParameterNames(method);
        for (int index = 0; names != null && index < names.length; index++) {
            parameters.putIfAbsent(names[index], index);
        }
    }

    Map<String, Integer> parameters() {
        return parameters;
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

    void requireVarying() {
        if (!varies) {
            throw new LimiterSetupException(
                    subject + " names no parameter, so it is the same for every call.", choices);
        }
    }

    int indexOf(VariableReference variable) {
        Integer index = parameters.get(variable.toStringAST().substring(1));
        if (index == null) {
            throw new LimiterSetupException(
                    subject + " names " + variable.toStringAST() + ", which is not a parameter.", choices);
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
            for (int index = 1; index < node.getChildCount(); index++) {
                type = typeOf(node.getChild(index), type, scope);
            }
            return type;
        }
        boolean brackets = node instanceof Selection || node instanceof Projection || node instanceof Indexer;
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
            return scope != null && variable.toStringAST().equals("#this") ? scope : parameterType(variable);
        }
        if (node instanceof BeanReference) {
            return beanType(StringUtils.delete(node.toStringAST().substring(1), "'"));
        }
        return node instanceof TypeReference ? namedType(node.getChild(0).toStringAST()) : UNKNOWN;
    }

    private Class<?> parameterType(VariableReference variable) {
        varies = true;
        return declaration.parameterType(indexOf(variable)).toClass();
    }

    private Class<?> beanType(String name) {
        varies = true;
        if (!beans.containsBean(name)) {
            throw new LimiterSetupException(
                    subject + " names @" + name + ", which is not a bean.", "Correct the name.");
        }
        Class<?> type = beans.getType(name, false);
        return type == null ? UNKNOWN : ClassUtils.getUserClass(type);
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
            throw new LimiterSetupException(subject + " names no parameter: '" + name + "' lacks its #.", choices);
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
