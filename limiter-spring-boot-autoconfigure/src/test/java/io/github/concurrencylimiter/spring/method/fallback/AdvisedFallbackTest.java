package io.github.concurrencylimiter.spring.method.fallback;

import static io.github.concurrencylimiter.spring.method.Apps.assertMistake;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A fallback with annotations of its own is called through the proxy, and any other on the bean. */
@SuppressWarnings({"UnusedMethod", "InlineMeSuggester"})
class AdvisedFallbackTest {

    @EnableTransactionManagement
    static class Database {
        @Bean
        JdbcTransactionManager transactions() {
            return new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
        }
    }

    @Transactional
    static class Ledger {
        @ConcurrencyLimited(name = "shut", fallbackMethod = "advised")
        public boolean first() {
            throw new AssertionError();
        }

        @ConcurrencyLimited(name = "shut", fallbackMethod = "plain")
        public boolean second() {
            throw new AssertionError();
        }

        @Transactional
        boolean advised() {
            return TransactionSynchronizationManager.isActualTransactionActive();
        }

        @Deprecated
        public boolean plain() {
            return TransactionSynchronizationManager.isActualTransactionActive();
        }
    }

    @Test
    void fallbackHasATransactionOnlyIfItAsksForOneItself() {
        run(with(Database.class, Ledger.class), context -> {
            assertThat(context.getBean(Ledger.class).first()).isTrue();
            assertThat(context.getBean(Ledger.class).second()).isFalse();
        });
    }

    static class Tiers {
        @ConcurrencyLimited(name = "shut", fallbackMethod = "replica")
        public String primary(String query) {
            return "primary";
        }

        @ConcurrencyLimited(name = "one", fallbackMethod = "nothing")
        public String replica(String query) {
            return "replica " + query;
        }

        private String nothing(Rejection rejection) {
            return "no " + rejection.limiterName();
        }
    }

    @Test
    void fallbackHasItsOwnLimitAndItsOwnFallback() {
        run(with(Tiers.class), context -> {
            Tiers tiers = context.getBean(Tiers.class);

            assertThat(tiers.primary("tea")).isEqualTo("replica tea");
            try (Permit taken = limiter(context, "one").acquire()) {
                assertThat(tiers.primary("tea")).isEqualTo("no one");
            }
        });
    }

    static class Circle {
        @ConcurrencyLimited(name = "one", fallbackMethod = "second")
        public void first() {}

        @ConcurrencyLimited(name = "queued", fallbackMethod = "third")
        public void second() {}

        @ConcurrencyLimited(name = "shut", fallbackMethod = "second")
        public void third() {}
    }

    @Test
    void circleOfFallbacksStopsEvenALenientStart() {
        assertMistake(with(Circle.class).withPropertyValues("concurrency-limiter.strict=false"))
                .contains("form a circle", "Circle.second()", "Circle.third()");
    }

    static class Hidden {
        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public void place() {}

        @Transactional
        private void later() {}
    }

    interface Placing {
        void place();
    }

    static class OutsideTheInterface implements Placing {
        @Override
        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public void place() {}

        @Transactional
        public void later() {}
    }

    @Test
    void annotatedFallbackThatNoProxyReachesStopsTheStart() {
        assertMistake(with(Hidden.class)).contains("Hidden.later()", "@Transactional", "private");
        assertMistake(with(OutsideTheInterface.class).withPropertyValues("spring.aop.proxy-target-class=false"))
                .contains("OutsideTheInterface.later()", "@Transactional", "interfaces");
    }
}
