package io.github.concurrencylimiter.spring.method;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import org.junit.jupiter.api.Test;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.ExecutableHint;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.javapoet.ClassName;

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
        DefaultGenerationContext generation = new DefaultGenerationContext(
                new NameGenerator(ClassName.get(Orders.class)), new InMemoryGeneratedFiles());
        try (GenericApplicationContext context = new GenericApplicationContext()) {
            context.registerBeanDefinition("orders", new RootBeanDefinition(Orders.class));
            new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
        }

        ReflectionHints hints = generation.getRuntimeHints().reflection();
        assertThat(hints.getTypeHint(Base.class).methods().map(ExecutableHint::getName))
                .contains("later");
        assertThat(hints.getTypeHint(Purchase.class).methods().map(ExecutableHint::getName))
                .contains("customer", "items");
    }
}
