package io.github.concurrencylimiter.spring.executors;

import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.spring.settings.Builders;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import java.util.List;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.core.task.support.CompositeTaskDecorator;

/**
 * Makes one configured executor.
 *
 * <p>It declares a plain {@link LimitedExecutor}, though it makes a {@code TaskExecutor}. An unqualified {@code @Async}
 * takes the only {@code TaskExecutor} that it can see, default candidate or not, and must never get this one.
 */
final class ExecutorFactoryBean implements FactoryBean<LimitedExecutor> {

    private final LimitedExecutor executor;

    ExecutorFactoryBean(
            String name, ConcurrencyLimiterProperties.Executor settings, ConfigurableApplicationContext context) {
        LimitedExecutor.Builder builder = Builders.executor(name, settings);
        if (usesVirtualThreads(context)) {
            builder.runOn(new VirtualThreadTaskExecutor(name + "-"));
        }
        List<TaskDecorator> decorators =
                context.getBeanProvider(TaskDecorator.class).orderedStream().toList();
        if (!decorators.isEmpty()) {
            builder.taskDecorator(new CompositeTaskDecorator(decorators)::decorate);
        }
        this.executor = new AsyncLimitedExecutor(builder.build());
    }

    /** Boot's own test for this, {@code Threading}, is in a different package in Boot 3 and 4. */
    private static boolean usesVirtualThreads(ConfigurableApplicationContext context) {
        return Runtime.version().feature() >= 21
                && context.getEnvironment().getProperty("spring.threads.virtual.enabled", Boolean.class, false);
    }

    @Override
    public LimitedExecutor getObject() {
        return executor;
    }

    @Override
    public Class<?> getObjectType() {
        return LimitedExecutor.class;
    }
}
