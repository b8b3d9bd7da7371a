package io.github.concurrencylimiter.spring.method.check;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import io.github.concurrencylimiter.spring.method.declaration.Declaration.Origin;
import io.github.concurrencylimiter.spring.method.declaration.Hierarchy;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.aop.framework.AopConfigException;
import org.springframework.aop.framework.autoproxy.AbstractAdvisorAutoProxyCreator;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.util.ReflectionUtils;

/** Refuses a limit that no proxy would enforce. */
public final class ProxyChecks {

    private static final String OPEN_IN_KOTLIN = " In Kotlin, make it open or use the kotlin-spring plugin.";

    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;

    public ProxyChecks(ConfigurableListableBeanFactory beans, Environment environment) {
        this.environment = environment;
        this.beans = beans;
    }

    /** Checks the limited methods of one bean, of which there is at least one. Gives the class of its proxy. */
    public Class<?> check(String beanName, Class<?> beanClass, Collection<Declaration> declarations) {
        Class<?> proxy =
                proxyTypeOf(beanName, beanClass, declarations.iterator().next().where());
        for (Declaration declaration : declarations) {
            checkForAnyProxy(declaration);
            if (Proxy.isProxyClass(proxy)) {
                checkForInterfaceProxy(declaration, proxy);
            } else {
                checkForClassProxy(declaration);
            }
        }
        return proxy;
    }

    /** Has Spring choose the bean's advisors and kind of proxy, without making the bean. */
    private Class<?> proxyTypeOf(String beanName, Class<?> beanClass, String subject) {
        try {
            return proxyCreator()
                    .orElseThrow(() -> noProxies(beanName, subject))
                    .determineBeanType(beanClass, beanName);
        } catch (AopConfigException failure) {
            if (canBeExtended(beanClass)) {
                throw failure;
            }
            throw new LimiterSetupException(
                    subject + " cannot be limited: " + whyNotExtended(beanClass),
                    "Remove 'final', 'sealed' or 'private', or call it from a bean that can be limited."
                            + OPEN_IN_KOTLIN);
        }
    }

    /** Lets the pointcuts see a bean, and refuses it if one of them selects it and no proxy can be made. */
    public void offer(String beanName, Class<?> beanClass, Supplier<Optional<String>> selectedBy) {
        try {
            proxyCreator().ifPresent(creator -> creator.determineBeanType(beanClass, beanName));
        } catch (AopConfigException failure) {
            // If other advice wanted the proxy, Spring reports that when it makes the bean.
            Optional<String> pointcut = selectedBy.get();
            if (pointcut.isPresent()) {
                throw canBeExtended(beanClass)
                        ? failure
                        : new LimiterSetupException(
                                pointcut.get() + " selects the bean '" + beanName + "', which cannot be limited: "
                                        + whyNotExtended(beanClass),
                                "Leave it out of the pointcut, and limit the bean that calls it. For a RestClient"
                                        + " or WebClient, list the URL under concurrency-limiter.clients.");
            }
        }
    }

    public static boolean canBeExtended(Class<?> type) {
        return !Modifier.isFinal(type.getModifiers())
                && !type.isSealed()
                && Stream.of(type.getDeclaredConstructors())
                        .anyMatch(constructor -> !Modifier.isPrivate(constructor.getModifiers()));
    }

    private static String whyNotExtended(Class<?> type) {
        String why = Modifier.isFinal(type.getModifiers())
                ? "is final"
                : type.isSealed() ? "is sealed" : "has only private constructors";
        return "the class " + type.getSimpleName() + " " + why + ", so a proxy cannot extend it.";
    }

    public Optional<AbstractAdvisorAutoProxyCreator> proxyCreator() {
        return ((AbstractBeanFactory) beans)
                .getBeanPostProcessors().stream()
                        .filter(AbstractAdvisorAutoProxyCreator.class::isInstance)
                        .map(AbstractAdvisorAutoProxyCreator.class::cast)
                        .findFirst();
    }

    private LimiterSetupException noProxies(String beanName, String subject) {
        if (beans.getBeanNamesForType(AbstractAdvisorAutoProxyCreator.class, false, false).length == 0) {
            return proxyingIsOff(subject);
        }
        return new LimiterSetupException(
                subject + " cannot be limited: the bean '" + beanName + "' is created before proxies can be.",
                "A BeanPostProcessor or BeanFactoryPostProcessor depends on it. Inject it there with @Lazy or an"
                        + " ObjectProvider.");
    }

    public LimiterSetupException proxyingIsOff(String subject) {
        String withoutLimits = " To run without limits, set concurrency-limiter.enabled=false.";
        String setting = environment.getProperty("spring.aop.auto", "true");
        if (!setting.equalsIgnoreCase("true")) {
            return new LimiterSetupException(
                    subject + " would limit nothing, because proxying is switched off.",
                    "Remove spring.aop.auto=" + setting + "." + withoutLimits);
        }
        return new LimiterSetupException(
                subject + " would limit nothing, because this context lacks AopAutoConfiguration and makes no proxies.",
                "In a test slice, add @AutoConfigureConcurrencyLimiter. Elsewhere, import AopAutoConfiguration or remove"
                        + " its exclusion." + withoutLimits);
    }

    private static void checkForAnyProxy(Declaration declaration) {
        Method method = declaration.method();
        if (Modifier.isPrivate(method.getModifiers())) {
            throw cannotIntercept(declaration, "is private", "Make it public, and call it from another bean.");
        }
        if (Modifier.isStatic(method.getModifiers())) {
            throw cannotIntercept(declaration, "is static", "Make it an instance method.");
        }
        if (ReflectionUtils.isEqualsMethod(method) || ReflectionUtils.isHashCodeMethod(method)) {
            throw cannotIntercept(declaration, "is one that a proxy answers itself", "Remove the annotation.");
        }
    }

    private static void checkForClassProxy(Declaration declaration) {
        int modifiers = declaration.method().getModifiers();
        if (Modifier.isFinal(modifiers)) {
            throw cannotIntercept(
                    declaration,
                    "is final",
                    switch (declaration.origin()) {
                        case METHOD -> "Remove 'final'." + OPEN_IN_KOTLIN;
                        case TYPE -> "Remove 'final', or annotate methods in place of the type." + OPEN_IN_KOTLIN;
                        case POINTCUT -> "Leave it out of the pointcut, with && !execution(final * *(..)).";
                    });
        }
        String home = declaration.method().getDeclaringClass().getPackageName();
        if (!Modifier.isPublic(modifiers)
                && !Modifier.isProtected(modifiers)
                && !home.equals(declaration.beanClass().getPackageName())
                && declaration.origin() == Origin.METHOD) {
            throw cannotIntercept(
                    declaration, "is package-private in another package than the bean", "Make it public.");
        }
    }

    /** A type's or pointcut's other methods cannot be called on such a proxy at all, so they do no harm. */
    private static void checkForInterfaceProxy(Declaration declaration, Class<?> proxy) {
        Hierarchy hierarchy = new Hierarchy(declaration.beanClass());
        Method implementation = hierarchy.implementationOf(declaration.method());
        if (declaration.origin() == Origin.METHOD
                && Stream.of(proxy.getInterfaces())
                        .flatMap(type -> Stream.of(type.getMethods()))
                        .noneMatch(method -> hierarchy.implementationOf(method).equals(implementation))) {
            throw cannotIntercept(
                    declaration,
                    "is in none of the interfaces by which the bean is proxied",
                    "Add it to one of them, or set spring.aop.proxy-target-class=true.");
        }
    }

    private static LimiterSetupException cannotIntercept(Declaration declaration, String why, String action) {
        return new LimiterSetupException(
                declaration.where() + " " + why + ", so a proxy cannot intercept and limit it.", action);
    }
}
