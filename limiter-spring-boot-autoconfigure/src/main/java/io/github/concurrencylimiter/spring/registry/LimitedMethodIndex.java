package io.github.concurrencylimiter.spring.registry;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import java.util.List;

/** The methods that annotations and pointcuts limit, for checks that span the whole application. */
public interface LimitedMethodIndex {

    /** In order of description. Ask only once the singletons exist. */
    List<LimitedMethod> all();

    /**
     * One method of one class of bean.
     *
     * @param description for a message, such as {@code OrderService.place(Order)}
     * @param blocking whether it waits, runs and is rejected on its caller's thread
     */
    record LimitedMethod(
            String description,
            Class<?> beanClass,
            ConcurrencyLimiter limiter,
            boolean hasKey,
            boolean hasFallback,
            boolean blocking) {}
}
