package io.github.concurrencylimiter.spring.method.check;

import io.github.concurrencylimiter.spring.diagnostics.TestSlice;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

/** Recognises what an application's tests have put in the place of its beans. */
public final class TestDoubles {

    private static final String MOCKITO = "org.mockito.Mockito";

    /** A bean that exists only if the test overrides beans, as {@code @MockitoBean} and {@code @TestBean} do. */
    private static final String OVERRIDES =
            "org.springframework.test.context.bean.override.internalBeanOverrideRegistry";

    private TestDoubles() {}

    /** Whether beans that the application would have may be missing from this factory, or replaced. */
    public static boolean mayLackBeans(ConfigurableListableBeanFactory beans) {
        return TestSlice.isMarked(beans)
                || beans.containsBean(OVERRIDES)
                || Stream.of(beans.getSingletonNames()).map(beans::getSingleton).anyMatch(TestDoubles::isMock);
    }

    /** Whether this is one of Mockito's mocks or spies. By reflection, as Mockito is no dependency of ours. */
    public static boolean isMock(@Nullable Object bean) {
        if (bean == null || !ClassUtils.isPresent(MOCKITO, null)) {
            return false;
        }
        try {
            Method details = ClassUtils.forName(MOCKITO, null).getMethod("mockingDetails", Object.class);
            return (Boolean) details.getReturnType().getMethod("isMock").invoke(details.invoke(null, bean));
        } catch (ReflectiveOperationException failure) {
            return false;
        }
    }
}
