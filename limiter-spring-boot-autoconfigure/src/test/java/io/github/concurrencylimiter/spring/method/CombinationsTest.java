package io.github.concurrencylimiter.spring.method;

import static io.github.concurrencylimiter.spring.method.Apps.PATIENCE;
import static io.github.concurrencylimiter.spring.method.Apps.awaitStats;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.pointcut;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;
import org.springframework.core.annotation.Order;
import org.springframework.data.annotation.Id;
import org.springframework.data.jdbc.repository.config.AbstractJdbcConfiguration;
import org.springframework.data.jdbc.repository.config.EnableJdbcRepositories;
import org.springframework.data.jdbc.repository.query.Query;
import org.springframework.data.repository.ListCrudRepository;
import org.springframework.jdbc.core.namedparam.NamedParameterJdbcTemplate;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Retryable;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** The limit beside Spring's other ways to call a method. */
class CombinationsTest {

    @Retryable(maxAttempts = 3, backoff = @Backoff(1))
    static class Attempts {
        @ConcurrencyLimited("one")
        public String annotated(Supplier<String> work) {
            return work.get();
        }

        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public String withFallback(Supplier<String> work) {
            return work.get();
        }

        public String selected(Supplier<String> work) {
            return work.get();
        }

        String later() {
            return "later";
        }
    }

    @EnableRetry
    static class SpringRetry {}

    @Test
    void everyAttemptOfSpringRetryIsLimited() {
        assertEachOfThreeAttemptsIsLimited(with(SpringRetry.class, Attempts.class));
    }

    static void assertEachOfThreeAttemptsIsLimited(ApplicationContextRunner retrying) {
        String selected = "execution(* *..CombinationsTest.Attempts.selected(..))";
        run(pointcut(pointcut(retrying, 0, selected, "one"), 1, selected, "shut"), context -> {
            Attempts bean = context.getBean(Attempts.class);
            ConcurrencyLimiter one = limiter(context, "one");
            Supplier<String> failing = () -> {
                throw new IllegalStateException("ran");
            };

            assertThatThrownBy(() -> bean.annotated(failing)).hasMessage("ran");
            assertThatThrownBy(() -> bean.selected(failing)).hasMessage("ran");
            assertThat(one.stats().admitted()).isEqualTo(6);

            one.setMaxConcurrent(0);
            assertThatThrownBy(() -> bean.annotated(failing)).isInstanceOf(CallRejectedException.class);
            assertThatThrownBy(() -> bean.selected(failing)).isInstanceOf(CallRejectedException.class);
            assertThat(one.stats().rejected()).isEqualTo(6);

            assertThat(bean.withFallback(failing)).isEqualTo("later");
            assertThat(one.stats().rejected()).as("a fallback is not retried").isEqualTo(7);
            assertThat(limiter(context, "shut").stats().rejected()).isZero();
        });
    }

    @EnableScheduling
    static class Job {
        static final Semaphore RUNS = new Semaphore(0);

        @Scheduled(fixedDelay = 5)
        @ConcurrencyLimited(name = "shut", fallbackMethod = "skip")
        public void sweep() {
            RUNS.release();
        }

        void skip() {}
    }

    @EnableScheduling
    static class JobWithNoFallback {
        @Scheduled(fixedDelay = 5)
        @ConcurrencyLimited("shut")
        public void sweep() {
            Job.RUNS.release();
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {Job.class, JobWithNoFallback.class})
    void rejectedScheduledRunIsSkippedAndTheScheduleGoesOn(Class<?> job) {
        Job.RUNS.drainPermits();
        with(job).run(context -> {
            ConcurrencyLimiter shut = limiter(context, "shut");
            awaitStats(shut, stats -> assertThat(stats.rejected()).isGreaterThan(1));
            assertThat(Job.RUNS.availablePermits()).isZero();

            shut.setMaxConcurrent(1);

            assertThat(Job.RUNS.tryAcquire(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();
        });
    }

    record Placed(List<String> heardBy) {}

    static class Listeners {
        @EventListener
        @Order(1)
        @ConcurrencyLimited(name = "queued", fallbackMethod = "keep")
        public void first(Placed event) {
            event.heardBy().add("first");
        }

        @EventListener
        @Order(2)
        @ConcurrencyLimited("one")
        public void second(Placed event) {
            event.heardBy().add("second");
        }

        @EventListener
        @Order(3)
        public void third(Placed event) {
            event.heardBy().add("third");
        }

        void keep(Placed event) {
            event.heardBy().add("fallback");
        }
    }

    @Test
    void rejectedListenerLosesItsEventAndFailsThePublisherUnlessItHasAFallback() {
        run(with(Listeners.class), context -> {
            Placed kept = new Placed(new ArrayList<>());
            Placed lost = new Placed(new ArrayList<>());
            limiter(context, "queued").setMaxConcurrent(0);
            limiter(context, "queued").setQueueSize(0);

            context.publishEvent(kept);
            limiter(context, "one").setMaxConcurrent(0);
            assertThatThrownBy(() -> context.publishEvent(lost)).isInstanceOf(CallRejectedException.class);

            assertThat(kept.heardBy()).containsExactly("fallback", "second", "third");
            assertThat(lost.heardBy()).containsExactly("fallback");
        });
    }

    record Product(@Id Long id) {}

    interface Products extends ListCrudRepository<Product, Long> {
        @Query("select 7")
        @ConcurrencyLimited(name = "one", fallbackMethod = "unknown")
        int stock();

        default int unknown(Rejection rejection) {
            return -1;
        }
    }

    @ConcurrencyLimited("shut")
    interface Archive extends ListCrudRepository<Product, Long> {}

    @Configuration(proxyBeanMethods = false)
    @EnableJdbcRepositories(considerNestedRepositories = true)
    static class Database extends AbstractJdbcConfiguration {
        @Bean
        DataSource dataSource() {
            return new EmbeddedDatabaseBuilder()
                    .generateUniqueName(true)
                    .setType(EmbeddedDatabaseType.H2)
                    .build();
        }

        @Bean
        NamedParameterJdbcTemplate jdbc(DataSource source) {
            return new NamedParameterJdbcTemplate(source);
        }

        @Bean
        JdbcTransactionManager transactionManager(DataSource source) {
            return new JdbcTransactionManager(source);
        }
    }

    @Test
    void repositoryIsLimitedByMethodOrAsAWhole() {
        run(with(Database.class).withPropertyValues("concurrency-limiter.strict=true"), context -> {
            Products products = context.getBean(Products.class);

            assertThat(products.stock()).isEqualTo(7);
            try (Permit taken = limiter(context, "one").acquire()) {
                assertThat(products.stock()).isEqualTo(-1);
            }
            assertThatThrownBy(context.getBean(Archive.class)::findAll).isInstanceOf(CallRejectedException.class);
        });
    }

    /** Public, or Spring could not call its default method. */
    public interface Partner {
        @GetExchange("/price")
        @ConcurrencyLimited(name = "one", fallbackMethod = "unknown")
        String price();

        default String unknown() {
            return "unknown";
        }
    }

    @Test
    void httpExchangeClientIsLimitedAndSendsNothingWhenRejected() throws IOException {
        AtomicInteger requests = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/price", exchange -> {
            exchange.sendResponseHeaders(200, 1);
            exchange.getResponseBody().write('0' + requests.incrementAndGet());
            exchange.close();
        });
        server.start();
        try {
            RestClient http =
                    RestClient.create("http://127.0.0.1:" + server.getAddress().getPort());
            HttpServiceProxyFactory clients = HttpServiceProxyFactory.builderFor(RestClientAdapter.create(http))
                    .build();
            run(with().withBean(Partner.class, () -> clients.createClient(Partner.class)), context -> {
                Partner partner = context.getBean(Partner.class);

                assertThat(partner.price()).isEqualTo("1");
                try (Permit taken = limiter(context, "one").acquire()) {
                    assertThat(partner.price()).isEqualTo("unknown");
                }
                assertThat(requests).hasValue(1);
            });
        } finally {
            server.stop(0);
        }
    }
}
