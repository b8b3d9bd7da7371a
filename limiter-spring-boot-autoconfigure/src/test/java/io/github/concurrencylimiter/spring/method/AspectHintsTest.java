package io.github.concurrencylimiter.spring.method;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;
import org.springframework.aot.generate.GenerationContext;
import org.springframework.aot.hint.ExecutableHint;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.beans.factory.aot.AotServices;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.aot.BeanRegistrationCode;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.beans.factory.support.RootBeanDefinition;

class AspectHintsTest {

    /** A parameter that a key looks into. */
    public record Purchase(String customer, int items) {}

    static class Base {
        @SuppressWarnings("UnusedMethod")
        private String later(Rejection rejection) {
            return rejection.message();
        }
    }

    static class Orders extends Base {
        @ConcurrencyLimited(
                name = "keyed",
                key = "#purchase.customer",
                weight = "#purchase.items",
                fallbackMethod = "later")
        public String place(Purchase purchase) {
            return "placed";
        }
    }

    @Test
    void aheadOfTimeProcessingRegistersFallbacksAndWhatKeysAndWeightsReach() {
        DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
        beans.registerBeanDefinition("orders", new RootBeanDefinition(Orders.class));
        GenerationContext generation = Mockito.mock(GenerationContext.class);
        RuntimeHints registered = new RuntimeHints();
        Mockito.when(generation.getRuntimeHints()).thenReturn(registered);

        ours(BeanRegistrationAotProcessor.class)
                .map(processor -> processor.processAheadOfTime(RegisteredBean.of(beans, "orders")))
                .filter(Objects::nonNull)
                .forEach(contribution -> contribution.applyTo(generation, Mockito.mock(BeanRegistrationCode.class)));

        ReflectionHints hints = registered.reflection();
        assertThat(hints.getTypeHint(Base.class).methods().map(ExecutableHint::getName))
                .contains("later");
        assertThat(hints.getTypeHint(Purchase.class).methods().map(ExecutableHint::getName))
                .contains("customer", "items");
    }

    @Test
    void aheadOfTimeProcessingRegistersTheClassesThatAreLookedUpByName() {
        RuntimeHints hints = new RuntimeHints();

        ours(RuntimeHintsRegistrar.class)
                .forEach(registrar -> registrar.registerHints(hints, getClass().getClassLoader()));

        assertThat(List.of(
                        "org.aspectj.weaver.tools.PointcutParser",
                        "io.micrometer.context.ContextSnapshotFactory",
                        "kotlinx.coroutines.reactor.MonoKt",
                        "kotlin.reflect.full.KClasses",
                        "org.slf4j.MDC",
                        "reactor.core.publisher.Flux",
                        "org.springframework.web.context.request.RequestContextHolder",
                        "org.springframework.security.core.context.SecurityContextHolder",
                        "jakarta.servlet.ServletRequest"))
                .allMatch(name -> RuntimeHintsPredicates.reflection()
                        .onType(TypeReference.of(name))
                        .test(hints));
    }

    /** As Spring finds them. Those of other libraries need more than this class path has. */
    private static <T> Stream<T> ours(Class<T> service) {
        return AotServices.factories().load(service).stream()
                .filter(each -> each.getClass().getName().startsWith("io.github.concurrencylimiter."));
    }
}
