package io.github.concurrencylimiter.spring.method;

import io.github.concurrencylimiter.spring.method.declaration.AnnotatedMethods;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import io.github.concurrencylimiter.spring.method.fallback.FallbackSearch;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;

/** Tells Spring AOT what fallbacks, keys and weights reach by reflection. */
final class AspectHints implements BeanRegistrationAotProcessor {

    @Override
    public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
        List<Member> members = new ArrayList<>();
        for (Declaration declaration : new AnnotatedMethods(bean.getBeanClass()).all()) {
            members.add(declaration.declared());
            members.add(declaration.method());
            if (!declaration.fallback().isEmpty()) {
                members.addAll(new FallbackSearch(declaration).candidates());
            }
            if (!declaration.options().key().isEmpty()) {
                members.addAll(ArgumentExpressions.key(declaration, bean.getBeanFactory())
                        .members());
            }
            String weight = declaration.options().weight();
            // A placeholder's value is not known until the application starts.
            if (!weight.isEmpty() && !weight.contains("${")) {
                members.addAll(ArgumentExpressions.weight(weight, declaration, bean.getBeanFactory())
                        .members());
            }
        }
        if (members.isEmpty()) {
            return null;
        }
        return (generation, code) ->
                register(members, generation.getRuntimeHints().reflection());
    }

    private static void register(List<Member> members, ReflectionHints hints) {
        for (Member member : members) {
            if (member instanceof Field field) {
                hints.registerField(field);
            } else {
                hints.registerMethod((Method) member, ExecutableMode.INVOKE);
            }
        }
    }
}
