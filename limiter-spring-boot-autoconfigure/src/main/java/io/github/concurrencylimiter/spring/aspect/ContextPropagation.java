package io.github.concurrencylimiter.spring.aspect;

import io.micrometer.context.ContextSnapshotFactory;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.util.ClassUtils;

/** The application's means of carrying a thread's context to another thread. */
final class ContextPropagation {

    private ContextPropagation() {}

    static TaskDecorator of(ConfigurableBeanFactory beans) {
        List<TaskDecorator> decorators = new ArrayList<>(
                beans.getBeanProvider(TaskDecorator.class).orderedStream().toList());
        if (ClassUtils.isPresent("io.micrometer.context.ContextSnapshotFactory", beans.getBeanClassLoader())) {
            decorators.add(new Snapshots());
        }
        return new CompositeTaskDecorator(decorators);
    }

    private static final class Snapshots implements TaskDecorator {

        // What the caller does not have is cleared, in case an earlier call left it on the thread.
        private final ContextSnapshotFactory factory =
                ContextSnapshotFactory.builder().clearMissing(true).build();

        @Override
        public Runnable decorate(Runnable task) {
            return factory.captureAll().wrap(task);
        }
    }
}
