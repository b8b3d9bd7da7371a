package io.github.concurrencylimiter.spring.method.check;

import io.github.concurrencylimiter.spring.diagnostics.TestSlice;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Recognises what an application's tests have put in the place of its beans. */
public final class TestDoubles {

    /** The mocks that Boot 3's {@code @MockBean} has made. */
    private static final String MOCK_BEANS = "org.springframework.boot.test.mock.mockito.MockitoBeans";

    /** A bean that exists only if the test overrides beans, as {@code @MockitoBean} and {@code @TestBean} do. */
    private static final String OVERRIDES =
            "org.springframework.test.context.bean.override.internalBeanOverrideRegistry";

    private TestDoubles() {}

    /** Whether beans that the application would have may be missing from this factory, or replaced. */
    public static boolean mayLackBeans(ConfigurableListableBeanFactory beans) {
        return TestSlice.isMarked(beans)
                || beans.containsBean(OVERRIDES)
                || (beans.getSingleton(MOCK_BEANS) instanceof Iterable<?> mocks
                        && mocks.iterator().hasNext());
    }
}
