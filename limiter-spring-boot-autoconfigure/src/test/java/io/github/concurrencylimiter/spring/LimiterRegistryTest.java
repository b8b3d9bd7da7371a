package io.github.concurrencylimiter.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterExecutorsAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;

class LimiterRegistryTest {

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    ConcurrencyLimiterAutoConfiguration.class, LimiterExecutorsAutoConfiguration.class))
            .withPropertyValues(
                    "concurrency-limiter.instances.order-service.max-concurrent=2",
                    "concurrency-limiter.executors.mail.max-concurrent=1");

    @Test
    void findsALimiterInAnySpellingAndReportsTheFiles() {
        runner.run(context -> {
            LimiterRegistry registry = context.getBean(LimiterRegistry.class);

            assertThat(registry.get("ORDER_SERVICE")).isSameAs(registry.get("orderService"));
            assertThat(registry.get("orderservice").name()).isEqualTo("order-service");
        });
    }

    @Test
    void unknownNameThrowsAndSuggestsTheNearest() {
        runner.run(context -> {
            LimiterRegistry registry = context.getBean(LimiterRegistry.class);

            assertThatIllegalArgumentException()
                    .isThrownBy(() -> registry.get("ordre-service"))
                    .withMessageContaining("Did you mean 'order-service'?");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> registry.get("mail"))
                    .withMessageContaining("which is an executor");
        });
    }

    @Test
    void beanJoinsByItsOwnNameAndExecutorsStayOut() {
        runner.withBean("anyBeanName", ConcurrencyLimiter.class, () -> limiterNamed("billing"))
                .run(context -> assertThat(
                                context.getBean(LimiterRegistry.class).all())
                        .extracting(ConcurrencyLimiter::name)
                        .containsExactly("billing", "order-service"));
    }

    @Test
    void beanMayExposeAConfiguredLimiter() {
        runner.withUserConfiguration(Exposing.class)
                .run(context -> assertThat(
                                context.getBean(LimiterRegistry.class).all())
                        .containsExactly(context.getBean(ConcurrencyLimiter.class)));
    }

    static class Exposing {
        @Bean
        ConcurrencyLimiter orders(LimiterRegistry registry) {
            return registry.get("order-service");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"OrderService", "mail"})
    void beanWithATakenNameStopsTheStart(String name) {
        runner.withBean("mine", ConcurrencyLimiter.class, () -> limiterNamed(name))
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("is taken by both", "the bean 'mine'"));
    }

    @Test
    void limitersStillLimitWhenAnnotationsAreSwitchedOff() {
        runner.withPropertyValues("concurrency-limiter.enabled=false").run(context -> {
            ConcurrencyLimiter orders = context.getBean(LimiterRegistry.class).get("order-service");
            try (Permit first = orders.acquire();
                    Permit second = orders.acquire()) {
                assertThat(orders.tryAcquire()).isEmpty();
            }
        });
    }

    private static ConcurrencyLimiter limiterNamed(String name) {
        return ConcurrencyLimiter.builder(name).maxConcurrent(1).build();
    }
}
