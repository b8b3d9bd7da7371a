package io.github.concurrencylimiter.spring.method.propagation;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Carries the servlet request of {@link RequestContextHolder} to another thread, for as long as the request lasts. */
final class RequestPropagation implements TaskDecorator {

    @Override
    public Runnable decorate(Runnable task) {
        if (!(RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes callers)) {
            return task;
        }
        String id = idOf(callers);
        return () -> {
            if (Objects.equals(id, idOf(callers))) {
                runWith(callers, task);
            } else {
                task.run();
            }
        };
    }

    /** A server reuses a request's object once the request is over. It then has another id, or refuses to answer. */
    private static @Nullable String idOf(ServletRequestAttributes attributes) {
        try {
            return attributes.getRequest().getRequestId();
        } catch (IllegalStateException over) {
            return null;
        }
    }

    /** The caller's attributes refuse access once its thread has left the servlet, so the task gets new ones. */
    private static void runWith(ServletRequestAttributes callers, Runnable task) {
        RequestAttributes previous = RequestContextHolder.getRequestAttributes();
        ServletRequestAttributes own = new ServletRequestAttributes(callers.getRequest(), callers.getResponse());
        RequestContextHolder.setRequestAttributes(own);
        try {
            task.run();
        } finally {
            RequestContextHolder.setRequestAttributes(previous);
            own.requestCompleted();
        }
    }
}
