package io.github.concurrencylimiter.spring.method;

import static io.github.concurrencylimiter.spring.method.Apps.PATIENCE;
import static io.github.concurrencylimiter.spring.method.Apps.awaitWaiting;
import static io.github.concurrencylimiter.spring.method.Apps.get;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.onNewThread;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.AuthenticationCredentialsNotFoundException;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

/** Where the limit stands among Spring's other advice. */
class AdviceOrderTest {

    @EnableTransactionManagement
    static class Transactions extends Database {}

    static class Database {
        @Bean
        HikariDataSource pool() {
            HikariDataSource pool = new HikariDataSource();
            pool.setJdbcUrl("jdbc:h2:mem:");
            pool.setMaximumPoolSize(2);
            return pool;
        }

        @Bean
        JdbcTransactionManager transactions(DataSource pool) {
            return new JdbcTransactionManager(pool);
        }
    }

    static class Ledger {
        @Transactional
        @ConcurrencyLimited("queued")
        public String book(Future<String> work) throws Exception {
            return get(work);
        }
    }

    @Test
    void waitingCallsHoldNoConnection() {
        run(with(Transactions.class, Ledger.class), context -> assertConnectionsTaken(context, 5, 1));
    }

    @Test
    void aspectOrderCanMoveTheLimitInsideTheTransaction() {
        ApplicationContextRunner inside =
                with(EarlyTransactions.class, Ledger.class).withPropertyValues("concurrency-limiter.aspect-order=11");
        run(inside, context -> assertConnectionsTaken(context, 1, 2));
        run(
                inside.withPropertyValues("concurrency-limiter.aspect-order=9"),
                context -> assertConnectionsTaken(context, 1, 1));
    }

    @EnableTransactionManagement(order = 10)
    static class EarlyTransactions extends Database {}

    private static void assertConnectionsTaken(ApplicationContext context, int waiters, int taken) throws Exception {
        CompletableFuture<String> work = new CompletableFuture<>();
        List<CompletableFuture<String>> calls = Stream.generate(
                        () -> onNewThread(() -> context.getBean(Ledger.class).book(work)))
                .limit(waiters + 1)
                .toList();
        awaitWaiting(limiter(context, "queued"), waiters);
        HikariDataSource pool = context.getBean(HikariDataSource.class);

        await().atMost(PATIENCE).until(() -> work.getNumberOfDependents() == 1);
        assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isEqualTo(taken);
        assertThat(pool.getHikariPoolMXBean().getThreadsAwaitingConnection()).isZero();

        work.complete("booked");
        for (Future<String> call : calls) {
            assertThat(get(call)).isEqualTo("booked");
        }
    }

    @EnableMethodSecurity
    static class Security {}

    static class Vault {
        @PreAuthorize("hasRole('ADMIN')")
        @ConcurrencyLimited(name = "shut", fallbackMethod = "later")
        public String open() {
            return "secret";
        }

        String later() {
            return "yesterday's secret";
        }
    }

    @Test
    void unauthorisedCallReachesNeitherTheLimiterNorTheFallback() {
        run(with(Security.class, Vault.class), context -> {
            assertThatThrownBy(context.getBean(Vault.class)::open)
                    .isInstanceOf(AuthenticationCredentialsNotFoundException.class);
            assertThat(limiter(context, "shut").stats().rejected()).isZero();
        });
    }

    @EnableAsync
    static class Mailer {
        @Async
        @ConcurrencyLimited("queued")
        public CompletableFuture<String> send(CompletableFuture<String> delivery, List<String> threads) {
            threads.add(Thread.currentThread().getName());
            return delivery;
        }
    }

    @Test
    void asyncMethodWaitsOnItsExecutorsThreadAndHoldsThePermitUntilItsFutureEnds() {
        run(with(Mailer.class), context -> {
            Mailer mailer = context.getBean(Mailer.class);
            List<String> threads = new CopyOnWriteArrayList<>();
            CompletableFuture<String> delivery = new CompletableFuture<>();
            Future<String> first = mailer.send(delivery, threads);
            await().atMost(PATIENCE).until(() -> threads.size() == 1);
            Future<String> second = mailer.send(completedFuture("second"), threads);
            awaitWaiting(limiter(context, "queued"), 1);

            delivery.complete("first");

            assertThat(List.of(get(first), get(second))).containsExactly("first", "second");
            assertThat(threads).hasSize(2).allMatch(name -> name.startsWith("SimpleAsyncTaskExecutor"));
        });
    }
}
