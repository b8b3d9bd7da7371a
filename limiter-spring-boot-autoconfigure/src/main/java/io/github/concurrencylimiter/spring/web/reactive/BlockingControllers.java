package io.github.concurrencylimiter.spring.web.reactive;

import io.github.concurrencylimiter.CallScope;
import java.lang.reflect.Method;
import java.util.Objects;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.reactive.config.BlockingExecutionConfigurer;
import org.springframework.web.reactive.config.WebFluxConfigurer;

/**
 * Takes a request's scope along when WebFlux calls a blocking controller on an executor, as it does with virtual threads.
 * It has no order, so it comes after whatever chose the executor.
 */
final class BlockingControllers implements WebFluxConfigurer {

    /** The executor's getter, which is protected. */
    static Method getter() {
        return Objects.requireNonNull(
                ReflectionUtils.findMethod(BlockingExecutionConfigurer.class, "getExecutor"),
                "This version of Spring has no BlockingExecutionConfigurer.getExecutor(). Use a newer version of the"
                        + " concurrency limiter.");
    }

    @Override
    public void configureBlockingExecution(BlockingExecutionConfigurer configurer) {
        Method getter = getter();
        ReflectionUtils.makeAccessible(getter);
        if (ReflectionUtils.invokeMethod(getter, configurer) instanceof AsyncTaskExecutor executor) {
            configurer.setExecutor(task -> {
                CallScope scope = CallScope.current();
                executor.execute(() -> {
                    try (CallScope.Entry begun = CallScope.beginTask();
                            CallScope.Entry entry = scope.enter()) {
                        task.run();
                    }
                });
            });
        }
    }
}
