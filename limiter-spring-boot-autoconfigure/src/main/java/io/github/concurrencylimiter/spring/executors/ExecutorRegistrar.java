package io.github.concurrencylimiter.spring.executors;

import io.github.concurrencylimiter.spring.configuration.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.support.LimiterSetupException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextAware;
import org.springframework.context.ConfigurableApplicationContext;

/** Defines a bean for each configured executor, under the executor's name. */
public final class ExecutorRegistrar implements BeanDefinitionRegistryPostProcessor, ApplicationContextAware {

    private @Nullable ConfigurableApplicationContext context;

    @Override
    public void setApplicationContext(ApplicationContext context) {
        this.context = (ConfigurableApplicationContext) context;
    }

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        ConfigurableApplicationContext context = Objects.requireNonNull(this.context);
        ConcurrencyLimiterProperties.from(context.getEnvironment()).executors().forEach((name, settings) -> {
            if (registry.isBeanNameInUse(name)) {
                throw new LimiterSetupException(
                        "concurrency-limiter.executors." + name + " would be a bean named '" + name
                                + "', but the application already has one.",
                        "Rename the executor or the bean.");
            }
            RootBeanDefinition bean = new RootBeanDefinition(
                    ExecutorFactoryBean.class, () -> new ExecutorFactoryBean(name, settings, context));
            bean.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
            // Only those who ask for it by name get it. Whatever injected an Executor before still gets the same one.
            bean.setDefaultCandidate(false);
            // This processor runs in an AOT build too, so the executors follow the settings at run time.
            bean.setAttribute(BeanRegistrationAotProcessor.IGNORE_REGISTRATION_ATTRIBUTE, true);
            registry.registerBeanDefinition(name, bean);
        });
    }
}
