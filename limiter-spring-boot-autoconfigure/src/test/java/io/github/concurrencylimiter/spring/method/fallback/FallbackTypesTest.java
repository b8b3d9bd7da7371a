package io.github.concurrencylimiter.spring.method.fallback;

import static io.github.concurrencylimiter.spring.method.Apps.assertMistake;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A fallback is accepted if Java would let the limited method call it and return its result. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable", "TypeParameterUnusedInFormals", "NonApiType"})
class FallbackTypesTest {

    static class Service {
        @ConcurrencyLimited(name = "shut", fallbackMethod = "busy")
        public String text() {
            return "live";
        }

        @ConcurrencyLimited(name = "shut", fallbackMethod = "busy")
        public int number(String item) {
            return 0;
        }

        @ConcurrencyLimited(name = "shut", fallbackMethod = "busy")
        public void nothing() {}

        <T> T busy(Rejection rejection) {
            throw new IllegalStateException("busy");
        }

        @ConcurrencyLimited(name = "shut", fallbackMethod = "wider")
        public String narrow(ArrayList<String> items, int count, int boxed) {
            return "live";
        }

        String wider(Object items, long count, Object boxed) {
            return "widest";
        }

        String wider(List<String> items, long count, Number boxed) {
            return items + " " + count + " " + boxed;
        }

        @ConcurrencyLimited(name = "shut", fallbackMethod = "anyOf")
        public String several(String first, String second) {
            return "live";
        }

        String anyOf(String... texts) {
            return String.join("+", texts);
        }

        @ConcurrencyLimited(name = "shut", fallbackMethod = "echo")
        public String echoed(String item) {
            return "live";
        }

        <T extends CharSequence> T echo(T item) {
            return item;
        }

        @ConcurrencyLimited(name = "shut", fallbackMethod = "exact")
        public String keeps(String item) {
            return "live";
        }

        String exact() {
            return "exact";
        }

        String exact(CharSequence item, Rejection rejection) {
            return "wider";
        }
    }

    @Test
    void genericFallbackServesMethodsOfAnyResult() {
        run(with(Service.class), context -> {
            Service service = context.getBean(Service.class);

            assertThatThrownBy(service::text).hasMessage("busy");
            assertThatThrownBy(() -> service.number("tea")).hasMessage("busy");
            assertThatThrownBy(service::nothing).hasMessage("busy");
            assertThat(service.echoed("tea")).isEqualTo("tea");
        });
    }

    @Test
    void mostSpecificWiderParametersAreUsedButOnlyIfNoneAreExact() {
        run(with(Service.class), context -> {
            Service service = context.getBean(Service.class);

            assertThat(service.narrow(new ArrayList<>(List.of("tea")), 2, 3)).isEqualTo("[tea] 2 3");
            assertThat(service.several("a", "b")).isEqualTo("a+b");
            assertThat(service.keeps("tea")).isEqualTo("exact");
        });
    }

    static class Counter implements LongSupplier {
        @Override
        @ConcurrencyLimited(name = "shut", fallbackMethod = "none")
        public long getAsLong() {
            return 1;
        }

        int none() {
            return -1;
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void primitiveResultIsWidenedForEitherKindOfProxy(boolean classProxy) {
        run(
                with(Counter.class).withPropertyValues("spring.aop.proxy-target-class=" + classProxy),
                context -> assertThat(context.getBean(LongSupplier.class).getAsLong())
                        .isEqualTo(-1));
    }

    static class Ambiguous {
        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public void place(String first, String second) {}

        void later(CharSequence first, String second) {}

        void later(String first, CharSequence second) {}
    }

    static class OutOfBounds {
        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public String place() {
            return "live";
        }

        <T extends Number> T later() {
            throw new IllegalStateException();
        }
    }

    static class EchoesAnotherType {
        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public String place(Integer number) {
            return "live";
        }

        <T extends Number> T later(T number) {
            return number;
        }
    }

    static class WiderOfOtherElements {
        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public void place(ArrayList<String> items) {}

        void later(List<Integer> items) {}
    }

    @Test
    void whatJavaWouldRefuseStillStopsTheStart() {
        assertMistake(with(Ambiguous.class)).contains("which is ambiguous", "later(CharSequence, String)");
        assertMistake(with(OutOfBounds.class)).contains("Make it return String.");
        assertMistake(with(EchoesAnotherType.class)).contains("Make it return String.");
        assertMistake(with(WiderOfOtherElements.class)).contains("whose parameters do not fit");
    }
}
