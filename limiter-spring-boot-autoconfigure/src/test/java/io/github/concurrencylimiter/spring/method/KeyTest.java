package io.github.concurrencylimiter.spring.method;

import static io.github.concurrencylimiter.spring.method.Apps.PATIENCE;
import static io.github.concurrencylimiter.spring.method.Apps.assertMistake;
import static io.github.concurrencylimiter.spring.method.Apps.get;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import reactor.core.publisher.Mono;

class KeyTest {

    /** A parameter with an accessor. */
    public record Purchase(String customer) {}

    /** Knows the tenant of every call. */
    public static class Tenants {
        public String current() {
            return "acme";
        }
    }

    static class Reports {
        @ConcurrencyLimited(name = "keyed", key = "#tenant", fallbackMethod = "later")
        public String byName(String tenant) {
            return "live";
        }

        @ConcurrencyLimited(name = "keyed", key = "#p1", fallbackMethod = "later")
        public String byPosition(int year, String tenant) {
            return "live";
        }

        @ConcurrencyLimited(name = "keyed", key = "#purchase.customer ?: 'acme'", fallbackMethod = "later")
        public String byProperty(Purchase purchase) {
            return "live";
        }

        @ConcurrencyLimited(name = "keyed", key = "@tenants.current()", fallbackMethod = "later")
        public String byBean() {
            return "live";
        }

        @ConcurrencyLimited(name = "keyed", key = "#tenant")
        public CompletableFuture<String> future(String tenant) {
            return completedFuture("live");
        }

        @ConcurrencyLimited(name = "keyed", key = "#tenant")
        public Mono<String> mono(String tenant) {
            return Mono.just("live");
        }

        String later(Rejection rejection) {
            return rejection.reason().name();
        }
    }

    private final ApplicationContextRunner reports = with(Reports.class).withBean("tenants", Tenants.class);

    @Test
    void tenantAtItsShareIsTurnedAwayAndOthersAreNot() {
        run(reports, context -> {
            Reports bean = context.getBean(Reports.class);
            try (Permit share = limiter(context, "keyed").forKey("acme").acquire()) {
                assertThat(List.of(
                                bean.byName("acme"),
                                bean.byPosition(2000, "acme"),
                                bean.byProperty(new Purchase("acme")),
                                bean.byProperty(new Purchase(null)),
                                bean.byBean()))
                        .containsOnly("KEY_FULL");
                assertThatThrownBy(() -> get(bean.future("acme"))).hasMessageContaining("is full for this key");
                assertThatThrownBy(() -> bean.mono("acme").block(PATIENCE))
                        .hasMessageContaining("is full for this key");

                assertThat(List.of(
                                bean.byName("other"),
                                bean.byPosition(2000, "other"),
                                bean.byProperty(new Purchase("other")),
                                get(bean.future("other")),
                                bean.mono("other").block(PATIENCE)))
                        .containsOnly("live");
            }
        });
    }

    @Test
    void argumentThatLooksLikeAnExpressionStaysText() {
        run(reports, context -> {
            try (Permit share = limiter(context, "keyed").forKey("acme").acquire()) {
                assertThat(context.getBean(Reports.class).byProperty(new Purchase("@tenants.current()")))
                        .isEqualTo("live");
            }
        });
    }

    @Test
    void callsWhoseKeyIsNullShareOne() {
        run(reports, context -> {
            Reports bean = context.getBean(Reports.class);

            assertThat(List.of(bean.byName(null), bean.byProperty(null), get(bean.future(null))))
                    .containsOnly("live");
            try (Permit share = limiter(context, "keyed").forKey("").acquire()) {
                assertThat(List.of(bean.byName(null), bean.byProperty(null))).containsOnly("KEY_FULL");
                assertThatThrownBy(() -> get(bean.future(null))).hasMessageContaining("is full for this key");
                assertThatThrownBy(() -> bean.mono(null).block(PATIENCE)).hasMessageContaining("is full for this key");
            }
        });
    }

    static class Mistaken {
        static class Unparsable {
            @ConcurrencyLimited(name = "keyed", key = "#tenant +")
            public void build(String tenant) {}
        }

        static class Misspelt {
            @ConcurrencyLimited(name = "keyed", key = "#tennant")
            public void build(String tenant) {}
        }

        static class NoHash {
            @ConcurrencyLimited(name = "keyed", key = "tenant")
            public void build(String tenant) {}
        }

        static class Constant {
            @ConcurrencyLimited(name = "keyed", key = "'acme'")
            public void build(String tenant) {}
        }

        static class NoSuchProperty {
            @ConcurrencyLimited(name = "keyed", key = "#purchase.client")
            public void build(Purchase purchase) {}
        }

        static class NoSuchBean {
            @ConcurrencyLimited(name = "keyed", key = "@tenants.current()")
            public void build() {}
        }

        static class NoShare {
            @ConcurrencyLimited(name = "one", key = "#tenant")
            public void build(String tenant) {}
        }
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments(
                        Mistaken.Unparsable.class, "The key \"#tenant +\" of Unparsable.build(String) does not parse"),
                arguments(Mistaken.Misspelt.class, "names #tennant, which is not a parameter.\nUse one of: #tenant."),
                arguments(Mistaken.NoHash.class, "'tenant' lacks its #"),
                arguments(Mistaken.Constant.class, "names no parameter, so it is the same for every call"),
                arguments(Mistaken.NoSuchProperty.class, "names 'client', which Purchase does not have"),
                arguments(Mistaken.NoSuchBean.class, "names @tenants, which is not a bean"),
                arguments(Mistaken.NoShare.class, "Set concurrency-limiter.instances.one.max-concurrent-per-key"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("mistakes")
    void mistakeStopsTheStart(Class<?> bean, String message) {
        assertMistake(with(bean)).contains(message);
    }
}
