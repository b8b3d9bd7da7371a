package io.github.concurrencylimiter.spring.executors;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.settings.BootBinding;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.settings.LimiterNames;
import io.github.concurrencylimiter.spring.settings.SettingsReader;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextAware;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.PropertySources;

/**
 * Defines a bean for each configured executor, under the executor's name. It is made before any ordinary bean, so Spring
 * destroys it after all of those, and that is when the executors close.
 */
@SuppressWarnings("NullAway.Init") // setApplicationContext comes before all else.
public final class ExecutorRegistrar
        implements BeanDefinitionRegistryPostProcessor,
                ApplicationContextAware,
                SmartInitializingSingleton,
                DisposableBean {

    private final Set<String> defined = new HashSet<>();
    private ConfigurableApplicationContext context;
    private ExecutorShutdown shutdown;

    @Override
    public void setApplicationContext(ApplicationContext context) {
        this.context = (ConfigurableApplicationContext) context;
        this.shutdown = new ExecutorShutdown(this.context);
    }

    /** Early, so that other post-processors see these beans, and a test can replace one. */
    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        define(context.getEnvironment().getPropertySources(), registry);
    }

    /** Again, for the sources that other post-processors have added. */
    public void finish(ConfigurableListableBeanFactory beans) {
        define(BootBinding.sources(beans), (BeanDefinitionRegistry) beans);
        beans.registerSingleton("concurrencyLimiterExecutorShutdown", shutdown);
    }

    @Override
    public void afterSingletonsInstantiated() {
        context.getBeanProvider(ConcurrencyLimiterProperties.class).stream()
                .flatMap(properties -> properties.executors().keySet().stream())
                .filter(name -> !defined.contains(LimiterNames.canonical(name)))
                .forEach(
                        name -> context.getBean(StartupMistakes.class)
                                .refuse(
                                        "concurrency-limiter.executors." + name + " was set too late to become a bean.",
                                        "Name it in a source that exists before beans are made, such as a file or a variable."));
    }

    @Override
    public void destroy() {
        shutdown.close();
    }

    private void define(PropertySources sources, BeanDefinitionRegistry registry) {
        for (String name : SettingsReader.executorNames(sources)) {
            if (defined.add(LimiterNames.canonical(name))) {
                define(name, registry);
            }
        }
    }

    private void define(String name, BeanDefinitionRegistry registry) {
        if (registry.isBeanNameInUse(name)) {
            throw new LimiterSetupException(
                    "concurrency-limiter.executors." + name + " would be a bean named '" + name
                            + "', but the application already has one.",
                    "Rename the executor or the bean.");
        }
        RootBeanDefinition bean = new RootBeanDefinition(ExecutorFactoryBean.class, () -> create(name));
        bean.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
        // Only those who ask for it by name get it. Whatever injected an Executor before still gets the same one.
        bean.setDefaultCandidate(false);
        // This processor runs in an AOT build too, so the executors follow the settings at run time.
        bean.setAttribute(BeanRegistrationAotProcessor.IGNORE_REGISTRATION_ATTRIBUTE, true);
        registry.registerBeanDefinition(name, bean);
    }

    private ExecutorFactoryBean create(String beanName) {
        var executors = context.getBean(ConcurrencyLimiterProperties.class).executors();
        // A source that came later may spell the name in another way.
        String name = executors.containsKey(beanName)
                ? beanName
                : LimiterNames.meantBy(beanName, executors.keySet()).orElseThrow();
        var factory = new ExecutorFactoryBean(name, Objects.requireNonNull(executors.get(name)), context);
        shutdown.add(factory.getObject());
        return factory;
    }
}
