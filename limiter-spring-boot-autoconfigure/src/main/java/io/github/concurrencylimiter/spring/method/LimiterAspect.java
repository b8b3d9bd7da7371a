package io.github.concurrencylimiter.spring.method;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.OptionalClass;
import io.github.concurrencylimiter.spring.method.check.ProxyChecks;
import io.github.concurrencylimiter.spring.settings.AdviceSettings;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;

/**
 * Sets up the advisors and their checks before any bean is made. It reads its settings as the application starts, so
 * they still count in one that was processed ahead of time.
 */
public final class LimiterAspect implements SmartInitializingSingleton {

    /** Just outside transactions, which come last, and so inside security and retries. */
    private static final int DEFAULT_ORDER = Ordered.LOWEST_PRECEDENCE - 1;

    private final AdviceSettings settings;
    private final LimitedMethods limited;
    private final AnnotationAdvisor annotations;
    private final List<ExpressionAdvisor> expressions = new ArrayList<>();
    private final StartupChecks checks;

    /** Makes the aspect of one application context. */
    public LimiterAspect(ConfigurableListableBeanFactory beans, Environment environment) {
        settings = AdviceSettings.of(beans);
        limited = new LimitedMethods(beans, environment);
        int order = Objects.requireNonNullElse(settings.aspectOrder(), DEFAULT_ORDER);
        annotations = new AnnotationAdvisor(limited, order, settings.enabled());
        checks = new StartupChecks(beans, annotations, expressions, limited, new ProxyChecks(beans, environment));
    }

    /** The advisor of annotated methods. It has to be an infrastructure bean, to be applied without AspectJ. */
    public Advisor annotationAdvisor() {
        return annotations;
    }

    /** Lets cache hits pass the limit. It has to be a bean, to come after the post-processor that makes proxies. */
    public CacheOrder cacheOrder() {
        return new CacheOrder(settings.aspectOrder() == null);
    }

    /** Adds the checks and the advisors of pointcuts. */
    public void install(ConfigurableListableBeanFactory beans) {
        if (!settings.enabled()) {
            return;
        }
        // Added here, it comes before the post-processors that are beans, and sees each bean before it is proxied.
        beans.addBeanPostProcessor(checks);
        for (ConcurrencyLimiterProperties.Pointcut entry : settings.pointcuts()) {
            String setting = "concurrency-limiter.pointcuts[" + expressions.size() + "]";
            if (!OptionalClass.ASPECTJ.isPresent(beans.getBeanClassLoader())) {
                throw new LimiterSetupException(
                        setting + " needs AspectJ to parse its expression.",
                        "Add " + OptionalClass.ASPECTJ.dependency() + ".");
            }
            ExpressionAdvisor advisor = new ExpressionAdvisor(setting, entry, annotations, limited, beans);
            beans.registerSingleton(setting, advisor);
            expressions.add(advisor);
        }
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (settings.enabled()) {
            checks.checkAll();
        }
    }
}
