package io.github.concurrencylimiter.spring.jdbc;

import io.github.concurrencylimiter.CallScope;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.ReflectionUtils;

/** Keeps a connection that a task of one of Spring's pools leaves open from being lent to the next task on its thread. */
final class TaskPools {

    private TaskPools() {}

    static boolean isPool(Object bean) {
        return bean instanceof ThreadPoolTaskExecutor || bean instanceof ThreadPoolTaskScheduler;
    }

    /** A pool has one decorator, and no getter for it. */
    static List<Field> decorators() {
        return Stream.of(ThreadPoolTaskExecutor.class, ThreadPoolTaskScheduler.class)
                .map(pool -> ReflectionUtils.findField(pool, "taskDecorator", TaskDecorator.class))
                .filter(Objects::nonNull)
                .toList();
    }

    static void separateTasksOf(Object pool) {
        // It could not find a decorated task to remove it.
        if (pool instanceof ThreadPoolTaskScheduler scheduler
                && scheduler.getScheduledExecutor() instanceof ScheduledThreadPoolExecutor executor
                && executor.getRemoveOnCancelPolicy()) {
            return;
        }
        for (Field field : decorators()) {
            if (field.getDeclaringClass().isInstance(pool)) {
                ReflectionUtils.makeAccessible(field);
                ReflectionUtils.setField(field, pool, around((TaskDecorator) ReflectionUtils.getField(field, pool)));
            }
        }
    }

    @SuppressWarnings("try") // The entry is only there to be closed.
    private static TaskDecorator around(@Nullable TaskDecorator own) {
        return given -> {
            Runnable task = own == null ? given : own.decorate(given);
            // An executor's queue may sort such tasks. A scheduler's are futures, which it sorts without their
            // decoration.
            if (task instanceof Comparable && !(task instanceof RunnableScheduledFuture)) {
                return task;
            }
            return () -> {
                try (CallScope.Entry begun = CallScope.beginTask()) {
                    task.run();
                }
            };
        };
    }
}
