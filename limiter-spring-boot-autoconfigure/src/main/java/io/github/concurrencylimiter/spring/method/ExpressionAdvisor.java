package io.github.concurrencylimiter.spring.method;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.method.check.ProxyChecks;
import io.github.concurrencylimiter.spring.method.check.TestDoubles;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import io.github.concurrencylimiter.spring.method.declaration.Declaration.Options;
import io.github.concurrencylimiter.spring.method.declaration.Declaration.Origin;
import io.github.concurrencylimiter.spring.method.declaration.Hierarchy;
import io.github.concurrencylimiter.spring.registry.LimiterUse;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.aspectj.AspectJExpressionPointcut;
import org.springframework.aop.framework.autoproxy.ProxyCreationContext;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ReflectionUtils;

/** One entry of {@code concurrency-limiter.pointcuts}. A call has one limit: its annotation's, or the first entry's. */
final class ExpressionAdvisor implements LimitAdvisor, MethodInterceptor {

    private static final String LIMITED_BY = ExpressionAdvisor.class.getName();

    private final String subject;
    private final String limiter;
    private final Options options;
    private final ConfigurableListableBeanFactory beans;
    private final AnnotationAdvisor annotations;
    private final LimitedMethods limited;
    private final LimiterInterceptor interceptor;
    private final AspectJExpressionPointcut pointcut = new NotingPointcut();

    /** Each class that matched, with the name of one of its beans. */
    private final Map<Class<?>, String> matched = new ConcurrentHashMap<>();

    ExpressionAdvisor(
            String setting,
            ConcurrencyLimiterProperties.Pointcut entry,
            AnnotationAdvisor annotations,
            LimitedMethods limited,
            ConfigurableListableBeanFactory beans) {
        this.subject = setting + " (" + entry.expression() + ")";
        this.limiter = entry.limiter();
        this.options = new Options("", entry.priority(), "", "", entry.perMethod());
        this.beans = beans;
        this.annotations = annotations;
        this.limited = limited;
        this.interceptor = new LimiterInterceptor(this::resolve);
        pointcut.setBeanFactory(beans);
        pointcut.setExpression(entry.expression());
        try {
            pointcut.getPointcutExpression();
        } catch (RuntimeException failure) {
            throw new LimiterSetupException(
                    subject + " does not parse, or names a type that does not exist: " + failure.getMessage(),
                    "Write an AspectJ expression, such as execution(* com.vendor.Client.*(..)).",
                    failure);
        }
    }

    /** Resolves the methods that matched, once every bean has had its chance to. */
    void check(ProxyChecks proxies) {
        requireOptions();
        if (proxies.proxyCreator().isEmpty()) {
            throw proxies.proxyingIsOff(subject);
        }
        if (matched.isEmpty() && !TestDoubles.mayLackBeans(beans)) {
            throw new LimiterSetupException(
                    subject + " matches no bean.",
                    "Correct or remove it. It applies to beans only, and not to private, static or annotated methods. A"
                            + " lazy bean is known by the type that its @Bean method declares.");
        }
        matched.forEach((beanClass, beanName) -> {
            List<Declaration> declarations = declarationsOf(beanClass);
            if (!declarations.isEmpty()) {
                proxies.check(beanName, beanClass, declarations);
            }
            declarations.forEach(limited::resolve);
        });
    }

    private void requireOptions() {
        LimiterUse use = limited.use(limiter, subject).withPriority(options.priority());
        if (options.perMethod()) {
            use.requireKeys("per-method");
        }
    }

    /** A bean may be called before the start is checked. */
    private ResolvedMethod resolve(Method method, Class<?> beanClass) {
        requireOptions();
        return limited.resolve(declare(method, new Hierarchy(beanClass)));
    }

    Set<Class<?>> matchedClasses() {
        return matched.keySet();
    }

    List<Declaration> declarationsOf(Class<?> beanClass) {
        if (!matched.containsKey(beanClass)) {
            return List.of();
        }
        Hierarchy hierarchy = new Hierarchy(beanClass);
        return hierarchy.methods().stream()
                .filter(method -> pointcut.matches(method, beanClass))
                .map(method -> declare(method, hierarchy))
                .toList();
    }

    /** The setting, for a message. */
    String subject() {
        return subject;
    }

    private Declaration declare(Method method, Hierarchy hierarchy) {
        Method written = hierarchy.writtenFormOf(method);
        return new Declaration(hierarchy.beanClass(), written, written, Origin.POINTCUT, limiter, "", options);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        ProxyMethodInvocation call = (ProxyMethodInvocation) invocation;
        // The attempts of a retry share their attributes, so an entry may find its own mark.
        Object earlier = call.getUserAttribute(LIMITED_BY);
        if (earlier != null && !earlier.equals(this)) {
            return call.proceed();
        }
        call.setUserAttribute(LIMITED_BY, this);
        return interceptor.invoke(call);
    }

    @Override
    public Pointcut getPointcut() {
        return pointcut;
    }

    @Override
    public Advice getAdvice() {
        return this;
    }

    @Override
    public LimiterInterceptor interceptor() {
        return interceptor;
    }

    @Override
    public int getOrder() {
        return annotations.getOrder();
    }

    /** Notes matches while Spring chooses a bean's advisors, the only time at which {@code bean(name)} is decided. */
    @SuppressWarnings("serial")
    private final class NotingPointcut extends AspectJExpressionPointcut {

        @Override
        public boolean matches(Method method, Class<?> beanClass, boolean hasIntroductions) {
            boolean matches = !Modifier.isPrivate(method.getModifiers())
                    && !Modifier.isStatic(method.getModifiers())
                    && !ReflectionUtils.isObjectMethod(method)
                    && super.matches(method, beanClass, hasIntroductions)
                    && !annotations.matches(method, beanClass);
            String beanName = ProxyCreationContext.getCurrentProxiedBeanName();
            if (matches && beanName != null) {
                matched.putIfAbsent(beanClass, beanName);
            }
            return matches;
        }
    }
}
