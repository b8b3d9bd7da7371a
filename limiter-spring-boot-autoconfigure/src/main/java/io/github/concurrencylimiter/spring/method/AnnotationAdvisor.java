package io.github.concurrencylimiter.spring.method;

import io.github.concurrencylimiter.spring.method.declaration.AnnotatedMethods;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.aop.Advice;
import org.springframework.aop.Pointcut;
import org.springframework.aop.support.StaticMethodMatcherPointcut;

/** Puts the interceptor on annotated methods. */
final class AnnotationAdvisor extends StaticMethodMatcherPointcut implements LimitAdvisor {

    private final Map<Class<?>, AnnotatedMethods> byClass = new ConcurrentHashMap<>();
    private final LimiterInterceptor interceptor;
    private final int order;

    AnnotationAdvisor(LimitedMethods limited, int order, boolean enabled) {
        this.interceptor = new LimiterInterceptor((method, beanClass) ->
                limited.resolve(Objects.requireNonNull(scan(beanClass).of(method))));
        this.order = order;
        setClassFilter(beanClass -> enabled && !declarationsOf(beanClass).isEmpty());
    }

    Collection<Declaration> declarationsOf(Class<?> beanClass) {
        return scan(beanClass).all();
    }

    @Override
    public boolean matches(Method method, Class<?> beanClass) {
        return scan(beanClass).of(method) != null;
    }

    private AnnotatedMethods scan(Class<?> beanClass) {
        return byClass.computeIfAbsent(beanClass, AnnotatedMethods::new);
    }

    @Override
    public Pointcut getPointcut() {
        return this;
    }

    @Override
    public Advice getAdvice() {
        return interceptor;
    }

    @Override
    public LimiterInterceptor interceptor() {
        return interceptor;
    }

    @Override
    public int getOrder() {
        return order;
    }
}
