package io.github.concurrencylimiter.spring.method;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.expression.CheckedExpression;
import io.github.concurrencylimiter.spring.expression.Variables;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.DefaultParameterNameDiscoverer;

/** Parses the expressions of an annotation, whose variables are its method's parameters. */
final class ArgumentExpressions {

    private ArgumentExpressions() {}

    static CheckedExpression key(Declaration declaration, BeanFactory beans) {
        Variables parameters = parametersOf(declaration);
        String text = declaration.options().key();
        CheckedExpression key = new CheckedExpression(
                subject("key", text, declaration), text, "#tenant or #order.customerId", parameters, beans);
        if (!key.varies()) {
            throw new LimiterSetupException(
                    key.subject() + " names no parameter, so it is the same for every call.", parameters.choices());
        }
        return key;
    }

    static CheckedExpression weight(String text, Declaration declaration, BeanFactory beans) {
        return new CheckedExpression(
                subject("weight", text, declaration), text, "4 or #ids.size()", parametersOf(declaration), beans);
    }

    private static String subject(String attribute, String text, Declaration declaration) {
        return "The " + attribute + " \"" + text + "\" of " + declaration.where();
    }

    private static Variables parametersOf(Declaration declaration) {
        Map<String, Integer> positions = new LinkedHashMap<>();
        for (Method method : List.of(declaration.declared(), declaration.method())) {
            String[] names = new DefaultParameterNameDiscoverer().getParameterNames(method);
            for (int index = 0; names != null && index < names.length; index++) {
                positions.putIfAbsent(names[index], index);
            }
        }
        int count = declaration.method().getParameterCount();
        String choices = choices(positions.keySet(), count);
        List<Class<?>> types = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            positions.putIfAbsent("p" + index, index);
            positions.putIfAbsent("a" + index, index);
            types.add(declaration.parameterType(index).toClass());
        }
        return new Variables(positions, types, choices);
    }

    private static String choices(Set<String> names, int count) {
        if (!names.isEmpty()) {
            return "Use one of: #" + String.join(", #", names) + ".";
        }
        return count == 0
                ? "Give the method a parameter for it, or ask a bean, as in @tenants.current()."
                : "Compile with -parameters to use names, or write #p0 for the first parameter.";
    }
}
