package io.github.concurrencylimiter.spring.diagnostics;

import org.springframework.beans.factory.BeanFactory;

/** Marks a context that holds only a part of the application, so that a bean which is missing is no mistake. */
public final class TestSlice {

    public static final String BEAN_NAME = "concurrencyLimiterTestSlice";

    public static boolean isMarked(BeanFactory beans) {
        return beans.containsBean(BEAN_NAME);
    }
}
