package io.github.concurrencylimiter.integration;

import static io.github.concurrencylimiter.fixtures.Eventually.await;
import static io.github.concurrencylimiter.integration.Application.assertIdle;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A limit on HikariCP's connections to a real PostgreSQL. */
@Tag("slow")
class PostgresTest {

    private static final int LIMIT = 8;
    private static final int REQUESTS = 5_000;
    private static final int CHECKOUTS = 100;
    private static final Duration FLOOD_PATIENCE = Duration.ofMinutes(3);

    private static PostgresServer postgres;

    @BeforeAll
    static void start() throws IOException {
        postgres = new PostgresServer();
    }

    @AfterAll
    static void stop() throws IOException {
        if (postgres != null) {
            postgres.close();
        }
    }

    private static String settings(String more) {
        return """
                test.uses=jdbc
                spring.datasource.url=%s
                concurrency-limiter.instances.db.max-concurrent=%d
                concurrency-limiter.data-sources[0].bean=dataSource
                concurrency-limiter.data-sources[0].limiter=db
                """.formatted(postgres.url(), LIMIT) + more;
    }

    @RestController
    static class Shop {
        final CountDownLatch arrivals = new CountDownLatch(REQUESTS);
        final CountDownLatch go = new CountDownLatch(1);
        final AtomicLong mostInUse = new AtomicLong();
        private final JdbcTemplate database;
        private final TransactionTemplate transactions;

        Shop(JdbcTemplate database, TransactionTemplate transactions) {
            this.database = database;
            this.transactions = transactions;
        }

        /** The database does the counting, in sequences, which all sessions see at once. */
        @GetMapping({"/checkout", "/browse"})
        boolean serve() throws InterruptedException {
            arrivals.countDown();
            go.await();
            transactions.executeWithoutResult(transaction -> {
                long begun = database.queryForObject("select nextval('begun')", Long.class);
                long ended = database.queryForObject("select last_value from ended", Long.class);
                mostInUse.accumulateAndGet(begun - ended, Math::max);
                database.execute("select pg_sleep(0.1)");
                database.execute("select nextval('ended')");
            });
            return Thread.currentThread().toString().startsWith("VirtualThread");
        }
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void floodOnVirtualThreadsKeepsTheLimitTheCheckoutsAndHealth() {
        try (Application application = Application.serve(settings("""
                spring.threads.virtual.enabled=true
                spring.datasource.hikari.maximum-pool-size=30
                server.tomcat.accept-count=5000
                concurrency-limiter.instances.db.queue-size=150
                concurrency-limiter.instances.db.queue-timeout=3m
                concurrency-limiter.instances.site.max-concurrent=10000
                concurrency-limiter.web.routes[0].path=/checkout
                concurrency-limiter.web.routes[0].limiter=site
                concurrency-limiter.web.routes[0].priority=high
                """), Shop.class)) {
            Shop shop = application.bean(Shop.class);
            application
                    .bean(JdbcTemplate.class)
                    .execute("create sequence begun; create sequence ended minvalue 0; select nextval('ended')");
            List<CompletableFuture<HttpResponse<String>>> checkouts = new ArrayList<>();
            List<CompletableFuture<HttpResponse<String>>> browsing = new ArrayList<>();
            try {
                for (int i = 1; i <= REQUESTS; i++) {
                    boolean checkout = i % (REQUESTS / CHECKOUTS) == 0;
                    (checkout ? checkouts : browsing).add(application.get(checkout ? "/checkout" : "/browse"));
                }
                await().atMost(FLOOD_PATIENCE).until(() -> shop.arrivals.getCount() == 0);
            } finally {
                shop.go.countDown();
            }

            List<Integer> health = new ArrayList<>();
            await().atMost(FLOOD_PATIENCE).until(() -> {
                health.add(application.get("/actuator/health").join().statusCode());
                return checkouts.stream().allMatch(CompletableFuture::isDone)
                        && browsing.stream().allMatch(CompletableFuture::isDone);
            });

            assertThat(checkouts)
                    .hasSize(CHECKOUTS)
                    .map(answer -> answer.join().body())
                    .containsOnly("true");
            assertThat(browsing).map(answer -> answer.join().statusCode()).containsOnly(200, 503);
            assertThat(health).containsOnly(200);
            assertThat(shop.mostInUse).hasValueBetween(2, LIMIT);
            assertIdle(application.limiter("db"));
        }
    }

    @Test
    void noPermitIsLostWhenThePoolTimesOutOrTheDatabaseGoesAway() throws SQLException {
        try (Application application = Application.start(settings("""
                spring.datasource.hikari.maximum-pool-size=2
                spring.datasource.hikari.connection-timeout=250
                """))) {
            DataSource dataSource = application.bean(DataSource.class);
            JdbcTemplate database = application.bean(JdbcTemplate.class);
            ConcurrencyLimiter db = application.limiter("db");
            HikariDataSource pool = (HikariDataSource) AopProxyUtils.getSingletonTarget(dataSource);
            awaitAnswer(database);
            await().until(() -> pool.getHikariPoolMXBean().getIdleConnections() == 2);

            try (Connection first = pool.getConnection();
                    Connection second = pool.getConnection()) {
                assertThatThrownBy(dataSource::getConnection)
                        .isInstanceOf(SQLTransientConnectionException.class)
                        .hasMessageContaining("request timed out");
                assertIdle(db);
            }

            assertThatThrownBy(() -> application.bean(TransactionTemplate.class).executeWithoutResult(transaction -> {
                        postgres.crash();
                        assertThat(db.stats().running()).isOne();
                        database.execute("select 1");
                    }))
                    .isInstanceOfAny(DataAccessException.class, TransactionException.class);
            assertIdle(db);
            for (int i = 0; i < 3; i++) {
                assertThatThrownBy(() -> database.execute("select 1")).isInstanceOf(DataAccessException.class);
            }
            assertIdle(db);

            postgres.start();
            awaitAnswer(database);
            assertIdle(db);
        }
    }

    private static void awaitAnswer(JdbcTemplate database) {
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptionsInstanceOf(DataAccessException.class)
                .until(() -> database.queryForObject("select true", Boolean.class));
    }
}
