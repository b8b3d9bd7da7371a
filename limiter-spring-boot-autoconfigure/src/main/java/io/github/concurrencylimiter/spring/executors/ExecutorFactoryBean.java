package io.github.concurrencylimiter.spring.executors;

import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.spring.configuration.ConcurrencyLimiterProperties;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;

/**
 * Makes one configured executor, and ends it with the context.
 *
 * <p>It declares a plain {@link LimitedExecutor}, though it makes a {@code TaskExecutor}. An unqualified {@code @Async}
 * takes the only {@code TaskExecutor} that it can see, default candidate or not, and must never get this one.
 */
final class ExecutorFactoryBean implements FactoryBean<LimitedExecutor>, SmartLifecycle, DisposableBean {

    private static final Log LOG = LogFactory.getLog(ExecutorFactoryBean.class);

    private final ConfigurableApplicationContext context;
    private final LimitedExecutor executor;

    ExecutorFactoryBean(
            String name, ConcurrencyLimiterProperties.Executor settings, ConfigurableApplicationContext context) {
        this.context = context;
        LimitedExecutor.Builder builder = LimitedExecutor.builder(name)
                .maxConcurrent(settings.maxConcurrent())
                .queueSize(settings.queueSize())
                .saturationPolicy(settings.saturationPolicy());
        if (settings.blockTimeout() != null) {
            builder.blockTimeout(settings.blockTimeout());
        }
        if (usesVirtualThreads()) {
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
    private boolean usesVirtualThreads() {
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

    /** Stops after the web server and Spring's own executors and schedulers, whose last work may still submit tasks. */
    @Override
    public int getPhase() {
        return ExecutorConfigurationSupport.DEFAULT_PHASE - 1;
    }

    @Override
    public boolean isRunning() {
        return !executor.isTerminated();
    }

    @Override
    public void start() {}

    /** A context that is only stopped or paused may start again, which an executor that was shut down cannot. */
    @Override
    public void stop() {
        if (context.isClosed()) {
            executor.shutdown();
        }
    }

    /** Spring waits for the callback, but no longer than its shutdown timeout. */
    @Override
    public void stop(Runnable drained) {
        stop();
        if (!executor.isShutdown() || executor.isTerminated()) {
            drained.run();
            return;
        }
        Thread waiting = new Thread(() -> awaitTermination(drained), executor.name() + "-drain");
        waiting.setDaemon(true);
        waiting.start();
    }

    private void awaitTermination(Runnable drained) {
        try {
            executor.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        drained.run();
    }

    @Override
    public void destroy() {
        int running = executor.stats().running();
        int queued = executor.shutdownNow().size();
        if (running > 0 || queued > 0) {
            LOG.warn("Executor '" + executor.name() + "' was closed with unfinished tasks: interrupted " + running
                    + " running and dropped " + queued
                    + " queued. To give them longer, raise spring.lifecycle.timeout-per-shutdown-phase.");
        }
    }
}
