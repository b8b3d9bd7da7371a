package io.github.concurrencylimiter.spring.method.propagation;

import io.github.concurrencylimiter.spring.diagnostics.OptionalClass;
import io.micrometer.context.ContextSnapshotFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.context.i18n.LocaleContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.context.i18n.SimpleLocaleContext;
import org.springframework.context.i18n.SimpleTimeZoneAwareLocaleContext;
import org.springframework.context.i18n.TimeZoneAwareLocaleContext;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.security.concurrent.DelegatingSecurityContextRunnable;
import org.springframework.security.core.context.SecurityContextHolderStrategy;

/** All the means of carrying a thread's context to another thread: the application's, and those of its libraries. */
public final class ContextPropagation {

    private ContextPropagation() {}

    public static TaskDecorator of(ConfigurableBeanFactory beans) {
        ClassLoader loader = beans.getBeanClassLoader();
        List<TaskDecorator> decorators = new ArrayList<>(
                beans.getBeanProvider(TaskDecorator.class).orderedStream().toList());
        if (OptionalClass.CONTEXT_SNAPSHOTS.isPresent(loader)) {
            decorators.add(new Snapshots());
        }
        // These come last, and so run first, so that the application's own means can replace what they set.
        decorators.add(
                carrying(() -> copyOf(LocaleContextHolder.getLocaleContext()), LocaleContextHolder::setLocaleContext));
        if (OptionalClass.SERVLET_REQUEST.isPresent(loader) && OptionalClass.REQUEST_HOLDER.isPresent(loader)) {
            decorators.add(new RequestPropagation());
        }
        if (OptionalClass.MDC.isPresent(loader)) {
            decorators.add(Logging.mdc());
        }
        if (OptionalClass.SECURITY_CONTEXT.isPresent(loader)) {
            decorators.add(Security.user(beans));
        }
        return new CompositeTaskDecorator(decorators);
    }

    /** Carries one thread-local, and puts back what the other thread had. */
    private static <T> TaskDecorator carrying(Supplier<@Nullable T> get, Consumer<@Nullable T> set) {
        return task -> {
            T callers = get.get();
            return () -> {
                T previous = get.get();
                set.accept(callers);
                try {
                    task.run();
                } finally {
                    set.accept(previous);
                }
            };
        };
    }

    /** Spring MVC's own reads from the request, which may be over by the time that it is asked. */
    private static @Nullable LocaleContext copyOf(@Nullable LocaleContext context) {
        if (context instanceof TimeZoneAwareLocaleContext zoned) {
            return new SimpleTimeZoneAwareLocaleContext(zoned.getLocale(), zoned.getTimeZone());
        }
        return context == null ? null : new SimpleLocaleContext(context.getLocale());
    }

    // Each optional library has a class of its own, which is loaded only if the library is there.

    private static final class Logging {
        static TaskDecorator mdc() {
            return ContextPropagation.<Map<String, String>>carrying(MDC::getCopyOfContextMap, entries -> {
                if (entries == null) {
                    MDC.clear();
                } else {
                    MDC.setContextMap(entries);
                }
            });
        }
    }

    private static final class Security {
        static TaskDecorator user(BeanFactory beans) {
            SecurityContextHolderStrategy own =
                    beans.getBeanProvider(SecurityContextHolderStrategy.class).getIfUnique();
            return task -> {
                DelegatingSecurityContextRunnable withUser = new DelegatingSecurityContextRunnable(task);
                if (own != null) {
                    withUser.setSecurityContextHolderStrategy(own);
                }
                return withUser;
            };
        }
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
