package io.github.concurrencylimiter.spring.method.invocation;

import io.micrometer.context.ContextSnapshotFactory;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.context.i18n.LocaleContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.context.i18n.SimpleLocaleContext;
import org.springframework.context.i18n.SimpleTimeZoneAwareLocaleContext;
import org.springframework.context.i18n.TimeZoneAwareLocaleContext;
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
        // These come last, and so run first, so that the application's own means can replace what they set.
        decorators.add(ContextPropagation::withLocale);
        if (ClassUtils.isPresent("jakarta.servlet.ServletRequest", beans.getBeanClassLoader())
                && ClassUtils.isPresent(
                        "org.springframework.web.context.request.RequestContextHolder", beans.getBeanClassLoader())) {
            decorators.add(new RequestPropagation());
        }
        return new CompositeTaskDecorator(decorators);
    }

    private static Runnable withLocale(Runnable task) {
        LocaleContext callers = copyOf(LocaleContextHolder.getLocaleContext());
        return () -> {
            LocaleContext previous = LocaleContextHolder.getLocaleContext();
            LocaleContextHolder.setLocaleContext(callers);
            try {
                task.run();
            } finally {
                LocaleContextHolder.setLocaleContext(previous);
            }
        };
    }

    /** Spring MVC's own reads from the request, which may be over by the time that it is asked. */
    private static @Nullable LocaleContext copyOf(@Nullable LocaleContext context) {
        if (context instanceof TimeZoneAwareLocaleContext zoned) {
            return new SimpleTimeZoneAwareLocaleContext(zoned.getLocale(), zoned.getTimeZone());
        }
        return context == null ? null : new SimpleLocaleContext(context.getLocale());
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
