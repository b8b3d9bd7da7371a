package io.github.concurrencylimiter.spring.method.check;

import static io.github.concurrencylimiter.spring.method.Apps.assertMistake;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.pointcut;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.warningsOf;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import jakarta.annotation.PostConstruct;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.AopContext;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Lazy;

/** The warning for a bean's call to itself, and the calls that look like one and are not. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable"})
class SelfCallTest {

    static class Orders {
        @ConcurrencyLimited("one")
        public String place(long number, String item) {
            return item;
        }

        @ConcurrencyLimited("one")
        public void cancel(String item) {}
    }

    static class Direct extends Orders {
        public void placeAll(List<String> items) {
            for (String item : items) {
                cancel(item);
                cancel(item);
            }
        }
    }

    static class BusyArguments extends Orders {
        private final double[] prices = {1, 2};
        private long next;

        public String placeAll(List<String> items) {
            return place(
                    next++ << 2 | (long) (prices[0] += -prices[1] * 2f) + (next > 3L ? 1 : items.size()),
                    switch (items.size()) {
                        case 0 -> new String(new char[] {'a'});
                        case 1 -> items instanceof ArrayList ? toString() : "b" + next;
                        default -> String.valueOf(new int[1][2].length);
                    });
        }
    }

    static class InALambda extends Orders {
        public void placeAll(List<String> items) {
            items.forEach(item -> items.forEach(other -> place(1, other)));
        }
    }

    static class ByReference extends Orders {
        public void placeAll(List<String> items) {
            items.forEach(this::cancel);
        }
    }

    static class InAnInnerClass extends Orders {
        public Runnable placeAll(List<String> items) {
            return new Runnable() {
                @Override
                public void run() {
                    cancel(items.get(0));
                }
            };
        }
    }

    static class ThroughAHelper extends Orders {
        public void first() {
            placeAll(List.of());
        }

        public void second() {
            placeAll(List.of());
        }

        private void placeAll(List<String> items) {
            cancel("tea");
        }
    }

    static class UnderAnotherLimiter extends Orders {
        @ConcurrencyLimited("queued")
        public void placeAll(List<String> items) {
            cancel("tea");
        }
    }

    static class ToSuper extends Orders {
        public void placeAll(List<String> items) {
            super.cancel("tea");
        }
    }

    static class FromAFallback extends Orders {
        @ConcurrencyLimited(name = "one", fallbackMethod = "placeAll")
        public void tryAll(List<String> items) {}

        private void placeAll(List<String> items) {
            cancel("tea");
        }
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                Direct.class,
                BusyArguments.class,
                InALambda.class,
                ByReference.class,
                InAnInnerClass.class,
                ThroughAHelper.class,
                UnderAnotherLimiter.class,
                ToSuper.class,
                FromAFallback.class
            })
    void isWarnedOfOnceWithBothMethodsAndTheRemedy(Class<?> bean) {
        assertThat(warningsOf(with(bean)))
                .singleElement()
                .asString()
                .contains(bean.getSimpleName() + ".placeAll(List) calls Orders.", "'one'", "another bean");
    }

    abstract static class Template<T> {
        public void handleAll(List<T> items) {
            handle(items.get(0));
        }

        protected abstract void handle(T item);
    }

    static class Step extends Template<String> {
        @Override
        @ConcurrencyLimited("one")
        protected void handle(String item) {}
    }

    interface Batch {
        void handle(String item);

        default void handleAll(List<String> items) {
            items.forEach(item -> handle(item));
        }
    }

    static class Single implements Batch {
        @Override
        @ConcurrencyLimited("one")
        public void handle(String item) {}
    }

    @ParameterizedTest
    @ValueSource(classes = {Step.class, Single.class})
    void isFoundInInheritedCode(Class<?> bean) {
        assertThat(warningsOf(with(bean)))
                .singleElement()
                .asString()
                .contains(".handleAll(List) calls " + bean.getSimpleName() + ".handle(String)");
    }

    static class Loader extends Orders {
        final Consumer<String> onExpiry = this::cancel;
    }

    @Test
    void isFoundInACallbackThatTheConstructorMakes() {
        assertThat(warningsOf(with(Loader.class)))
                .singleElement()
                .asString()
                .contains("The constructor of Loader calls Orders.cancel(String)");
    }

    static class Vendor {
        public void fetch() {}

        public void fetchAll() {
            fetch();
        }
    }

    @Test
    void isFoundWhenAPointcutLeavesTheCallerOut() {
        assertThat(warningsOf(pointcut(with(Vendor.class), 0, "execution(* *..SelfCallTest.Vendor.fetch())", "one")))
                .singleElement()
                .asString()
                .contains("Vendor.fetchAll() calls Vendor.fetch()", "pointcut");
        assertThat(warningsOf(pointcut(with(Vendor.class), 0, "execution(* *..SelfCallTest.Vendor.*())", "one")))
                .isEmpty();
    }

    static class Holding extends Orders {
        @ConcurrencyLimited("ONE")
        public void placeAll(List<String> items) {
            cancel("tea");
            items.forEach(this::cancel);
            helper();
            if (!items.isEmpty()) {
                placeAll(List.of());
            }
        }

        private void helper() {
            packageHelper();
        }

        void packageHelper() {
            cancel("tea");
        }
    }

    static class ThroughTheProxy extends Orders {
        @Autowired
        @Lazy
        ThroughTheProxy self;

        public void placeAll(List<Orders> others) {
            self.cancel("tea");
            self.place(hashCode(), describe(this));
            (self != null ? self : this).cancel("tea");
            (self == null ? this : self).cancel("tea");
            others.forEach(other -> other.cancel(toString()));
            List.of("tea").forEach(self::cancel);
            BiConsumer<Orders, String> unbound = Orders::cancel;
            ((Orders) AopContext.currentProxy()).cancel("tea");
        }

        private static String describe(Object bean) {
            return "tea";
        }
    }

    static class Overriding extends Orders {
        @Override
        public void cancel(String item) {
            super.cancel(item);
        }

        public void cancel(int number) {}

        public void placeAll() {
            cancel(1);
        }
    }

    static class WithTheLimiterItself extends Orders {
        public void placeAll(LimiterRegistry limiters) {
            limiters.get("one").run(() -> cancel("tea"));
        }

        public void withAPermit(ConcurrencyLimiter limiter) {
            try (Permit permit = limiter.acquire()) {
                cancel("tea");
            }
        }
    }

    static class WhileStarting extends Orders {
        WhileStarting() {
            cancel("tea");
        }

        @PostConstruct
        public void warmUp() {
            cancel("tea");
        }
    }

    /** A final method runs on the proxy itself, so its calls go through it. */
    static class FromAFinalMethod extends Orders {
        public final void placeAll() {
            cancel("tea");
        }
    }

    @ConcurrencyLimited("one")
    static class WholeType {
        public String name() {
            return "whole";
        }

        public String greeting() {
            return "Hello " + name();
        }

        @Override
        public String toString() {
            return name();
        }
    }

    static class Replaced extends Direct {
        @Override
        public void placeAll(List<String> items) {}
    }

    static class Bridged implements Function<String, String> {
        @Override
        @ConcurrencyLimited("one")
        public String apply(String item) {
            return item;
        }
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                Holding.class,
                ThroughTheProxy.class,
                Overriding.class,
                WithTheLimiterItself.class,
                WhileStarting.class,
                FromAFinalMethod.class,
                WholeType.class,
                Replaced.class,
                Bridged.class
            })
    void innocentCallIsNotWarnedOf(Class<?> bean) {
        assertThat(warningsOf(with(bean))).isEmpty();
    }

    @Test
    void stopsTheStartByDefaultEvenForALazyBean() {
        assertMistake(with().withBean(Direct.class, Direct::new, definition -> definition.setLazyInit(true)))
                .contains("Direct.placeAll(List) calls Orders.cancel(String)");
    }

    @Test
    void callGoesRoundTheLimitWhereTheStartIsLenient() {
        run(with(Direct.class).withPropertyValues("concurrency-limiter.strict=false"), context -> {
            context.getBean(Direct.class).placeAll(List.of("tea"));

            assertThat(limiter(context, "one").stats().admitted()).isZero();
        });
    }
}
