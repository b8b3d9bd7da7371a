package io.github.concurrencylimiter.spring.method;

import io.github.concurrencylimiter.spring.method.check.LostWork;
import io.github.concurrencylimiter.spring.method.check.ProxyChecks;
import io.github.concurrencylimiter.spring.method.check.SelfCalls;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import io.github.concurrencylimiter.spring.method.fallback.Fallback;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.aopalliance.aop.Advice;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.SpringProxy;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.MergedAnnotations;

/**
 * Resolves every annotation and pointcut before the application serves, so that a mistake stops the start.
 *
 * <p>A bean's proxy is checked as the bean is made. Its limiter is looked up only once the singletons exist, since that
 * may be a bean which depends on it. Lazy, prototype and scoped beans are checked then too, by their declared types.
 */
final class StartupChecks implements BeanPostProcessor {

    private static final Log LOG = LogFactory.getLog(StartupChecks.class);

    private final ConfigurableListableBeanFactory beans;
    private final AnnotationAdvisor annotations;
    private final List<ExpressionAdvisor> pointcuts;
    private final LimitedMethods limited;
    private final ProxyChecks proxies;
    /** Each class that was checked, with the class of its proxy. */
    private final Map<Class<?>, Class<?>> checked = new ConcurrentHashMap<>();

    private volatile boolean singletonsExist;
    private volatile boolean complete;

    StartupChecks(
            ConfigurableListableBeanFactory beans,
            AnnotationAdvisor annotations,
            List<ExpressionAdvisor> pointcuts,
            LimitedMethods limited,
            ProxyChecks proxies) {
        this.beans = beans;
        this.annotations = annotations;
        this.pointcuts = pointcuts;
        this.limited = limited;
        this.proxies = proxies;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        // A scoped proxy is infrastructure, and the bean behind it is checked under its own name.
        if (!(bean instanceof AopInfrastructureBean)) {
            check(beanName, bean.getClass());
            if (!pointcuts.isEmpty() && !ProxyChecks.canBeExtended(bean.getClass()) && !isAdvice(bean)) {
                // Or Spring would fail to proxy it next, with a message that does not mention the pointcut.
                offerToPointcuts(beanName, bean.getClass());
            }
        }
        return bean;
    }

    private void offerToPointcuts(String beanName, Class<?> beanClass) {
        proxies.offer(
                beanName,
                beanClass,
                () -> pointcuts.stream()
                        .filter(pointcut -> pointcut.matchedClasses().contains(beanClass))
                        .map(ExpressionAdvisor::subject)
                        .findFirst());
    }

    /** Spring never proxies these, whatever selects them. */
    private static boolean isAdvice(Object bean) {
        return bean instanceof Advice
                || bean instanceof Advisor
                || bean instanceof Pointcut
                || MergedAnnotations.from(bean.getClass()).isPresent("org.aspectj.lang.annotation.Aspect");
    }

    void checkAll() {
        singletonsExist = true;
        checked.forEach(this::resolve);
        LostWork.checkExecutors(beans, limited.mistakes());
        typesOfBeansToCome().forEach((beanName, type) -> {
            if (Modifier.isAbstract(type.getModifiers())) {
                annotations.declarationsOf(type).forEach(limited::checkLimiterAndOptions);
            } else {
                check(beanName, type);
            }
            if (!pointcuts.isEmpty()) {
                offerToPointcuts(beanName, type);
            }
        });
        pointcuts.forEach(pointcut -> pointcut.check(proxies));
        complete = true;
        Set<Class<?>> classes = new HashSet<>(checked.keySet());
        pointcuts.forEach(pointcut -> classes.addAll(pointcut.matchedClasses()));
        long start = System.nanoTime();
        classes.forEach(this::checkSelfCalls);
        LOG.debug("Checked the bytecode of " + classes.size() + " limited classes in "
                + TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - start) + " microseconds");
    }

    /** The declared types, by name, of beans that may not have been made yet. */
    private Map<String, Class<?>> typesOfBeansToCome() {
        Map<String, Class<?>> types = new LinkedHashMap<>();
        for (String beanName : beans.getBeanDefinitionNames()) {
            if (!beans.getBeanDefinition(beanName).isAbstract()
                    && (!beans.containsSingleton(beanName) || beans.isFactoryBean(beanName))) {
                Class<?> type = beans.getType(beanName, false);
                if (type != null && !SpringProxy.class.isAssignableFrom(type)) {
                    types.put(beanName, type);
                }
            }
        }
        return types;
    }

    private void check(String beanName, Class<?> beanClass) {
        Collection<Declaration> declarations = annotations.declarationsOf(beanClass);
        if (declarations.isEmpty() || checked.containsKey(beanClass)) {
            return;
        }
        Class<?> proxy = proxies.check(beanName, beanClass, declarations);
        if (singletonsExist) {
            resolve(beanClass, proxy);
        }
        if (complete) {
            checkSelfCalls(beanClass);
        }
        checked.put(beanClass, proxy);
    }

    private void resolve(Class<?> beanClass, Class<?> proxy) {
        for (Declaration declaration : annotations.declarationsOf(beanClass)) {
            Fallback fallback = limited.resolve(declaration).call().limit().fallback();
            if (fallback != null) {
                fallback.checkReachedBy(proxy, limited.mistakes());
            }
        }
    }

    private void checkSelfCalls(Class<?> beanClass) {
        List<Declaration> declarations = new ArrayList<>(annotations.declarationsOf(beanClass));
        pointcuts.forEach(pointcut -> declarations.addAll(pointcut.declarationsOf(beanClass)));
        new SelfCalls(
                        beanClass,
                        declarations,
                        each -> limited.resolve(each).call().limit(),
                        limited.mistakes())
                .check();
    }
}
