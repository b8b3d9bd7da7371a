package io.github.concurrencylimiter.integration;

import static io.github.concurrencylimiter.fixtures.Eventually.PATIENCE;
import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.integration.Application.assertIdle;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Holder;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterDataSourceAutoConfiguration;
import io.micrometer.core.instrument.MeterRegistry;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowingConsumer;
import org.h2.jdbc.JdbcConnection;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A limit of one connection, on H2. {@link PostgresTest} has load and failures. */
class DataSourceTest {

    private static final String ENTRY = "concurrency-limiter.data-sources[0].";

    private static Application application;
    private static DataSource dataSource;
    private static ConcurrencyLimiter db;

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    ConcurrencyLimiterAutoConfiguration.class, LimiterDataSourceAutoConfiguration.class))
            .withUserConfiguration(OtherKinds.class)
            .withPropertyValues("concurrency-limiter.instances.db.max-concurrent=1", ENTRY + "limiter=db");

    @RestController
    static class Queries {
        private final JdbcTemplate database;

        Queries(JdbcTemplate database) {
            this.database = database;
            // Boot makes some meters only for a pool that has started.
            database.execute("select 1");
        }

        @GetMapping("/plain")
        public String plain() {
            return database.queryForObject("select 'ok'", String.class);
        }

        @GetMapping("/transactional")
        @Transactional
        public String transactional() {
            return plain();
        }
    }

    @BeforeAll
    static void start() {
        application = Application.serve("""
                test.uses=jdbc
                management.endpoint.health.show-details=always
                concurrency-limiter.instances.db.max-concurrent=1
                concurrency-limiter.instances.db.track-holders=true
                concurrency-limiter.data-sources[0].bean=dataSource
                concurrency-limiter.data-sources[0].limiter=db
                """, Queries.class);
        dataSource = application.bean(DataSource.class);
        db = application.limiter("db");
    }

    @AfterEach
    void nothingLeaked() {
        assertIdle(db);
    }

    @AfterAll
    static void stop() {
        application.close();
    }

    @Test
    void connectionHoldsItsPermitUntilItIsClosedByAnyThread() throws SQLException {
        Connection connection = dataSource.getConnection();
        assertThat(db.holders()).map(Holder::origin).containsExactly("dataSource");
        assertThat(CompletableFuture.runAsync(
                        () -> application.bean(Queries.class).plain(), task -> new Thread(task).start()))
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .withRootCauseInstanceOf(CallRejectedException.class);

        CompletableFuture.runAsync(() -> assertThat(connection).satisfies(Connection::close))
                .join();

        assertIdle(db);
        try (Permit other = db.acquire()) {
            connection.close();
            assertThat(db.stats().running()).isOne();
        }
    }

    @Test
    void rejectionIsATransientFailureToConnectWithTheContextsPriority() {
        try (Permit full = db.acquire()) {
            assertThatThrownBy(() ->
                            CallContext.empty().withPriority(Priority.HIGH).call(dataSource::getConnection))
                    .isInstanceOf(SQLTransientConnectionException.class)
                    .cause()
                    .isInstanceOfSatisfying(
                            CallRejectedException.class,
                            rejected ->
                                    assertThat(rejected.rejection().priority()).isEqualTo(Priority.HIGH));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/plain", "/transactional"})
    void rejectionIs503(String path) {
        try (Permit full = db.acquire()) {
            assertThat(application.get(path).join().statusCode()).isEqualTo(503);
        }
        assertThat(application.get(path).join().body()).isEqualTo("ok");
    }

    @Test
    void healthIsNeverRejected() {
        try (Permit full = db.acquire()) {
            assertThat(application.get("/actuator/health/db").join().body()).contains("\"UP\"", "H2");
        }
    }

    @Test
    void nestedTransactionsAndCallsShareThePermit() {
        TransactionTemplate fresh = new TransactionTemplate(application.bean(PlatformTransactionManager.class));
        fresh.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        HikariDataSource pool = application.bean(HikariDataSource.class);

        db.run(() -> fresh.executeWithoutResult(outer -> fresh.executeWithoutResult(inner -> db.run(() -> {
            assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isEqualTo(2);
            assertThat(db.stats().running()).isOne();
        }))));
    }

    @Test
    void beanKeepsItsTypeAndItsMeters() throws SQLException {
        MeterRegistry meters = application.bean(MeterRegistry.class);
        try (Connection connection = application.bean(HikariDataSource.class).getConnection()) {
            assertThat(db.stats().running()).isOne();
            assertThat(meters.get("jdbc.connections.active").gauge().value()).isOne();
            eventually(() -> assertThat(
                            meters.get("hikaricp.connections.active").gauge().value())
                    .isOne());
            assertThat(connection.unwrap(JdbcConnection.class)).isNotNull();
        }
    }

    static Stream<ThrowingConsumer<Connection>> waysToEnd() {
        return Stream.of(
                connection -> connection.createStatement().getConnection().close(),
                connection -> connection.prepareCall("call 1").getConnection().close(),
                connection -> connection.getMetaData().getConnection().close(),
                connection -> connection.unwrap(Connection.class).close(),
                connection -> connection.abort(Runnable::run),
                connection -> {
                    PreparedStatement statement = connection.prepareStatement("select 1");
                    ResultSet rows = statement.executeQuery();
                    assertThat(rows.getStatement()).isEqualTo(statement);
                    rows.getStatement().getConnection().close();
                });
    }

    @ParameterizedTest
    @MethodSource("waysToEnd")
    void everyWayToEndAConnectionFreesItsPermit(ThrowingConsumer<Connection> end) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            connection.createStatement().close();
            assertThat(db.stats().running()).isOne();

            end.accept(connection);

            assertThat(db.stats().running()).isZero();
        }
    }

    static class OtherKinds {
        @Bean({"finalClass", "alias"})
        DataSource finalClass() {
            JdbcDataSource h2 = new JdbcDataSource();
            h2.setURL("jdbc:h2:mem:");
            return h2;
        }

        @Bean
        DataSource embedded() {
            return new EmbeddedDatabaseBuilder()
                    .setType(EmbeddedDatabaseType.H2)
                    .generateUniqueName(true)
                    .build();
        }

        @Bean
        DataSource outer(DataSource finalClass) {
            return new DelegatingDataSource(finalClass);
        }

        @Bean
        String migration(DataSource finalClass) {
            return new JdbcTemplate(finalClass).queryForObject("select 'done'", String.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"finalClass", "alias", "embedded"})
    void limitBeginsOnceTheBeansAreMade(String bean) {
        runner.withPropertyValues(ENTRY + "bean=" + bean, "concurrency-limiter.instances.db.max-concurrent=0")
                .run(context -> {
                    assertThat(context.getBean("migration")).isEqualTo("done");
                    assertThatThrownBy(() ->
                                    context.getBean(bean, DataSource.class).getConnection("", ""))
                            .hasCauseInstanceOf(CallRejectedException.class);
                });
    }

    @Test
    void dataSourceAroundAnotherWithTheSameLimiterTakesOnePermit() {
        runner.withPropertyValues(
                        ENTRY + "bean=outer",
                        "concurrency-limiter.data-sources[1].bean=finalClass",
                        "concurrency-limiter.data-sources[1].limiter=db")
                .run(context -> {
                    ConcurrencyLimiter limiter =
                            context.getBean(LimiterRegistry.class).get("db");
                    try (Connection connection =
                            context.getBean("outer", DataSource.class).getConnection()) {
                        assertThat(limiter.stats().running()).isOne();
                    }
                    assertIdle(limiter);
                });
    }

    @Test
    void connectionThatTurnsOutToBeClosedFreesItsPermit() {
        runner.withPropertyValues(ENTRY + "bean=finalClass").run(context -> {
            Connection connection =
                    context.getBean("finalClass", DataSource.class).getConnection();
            connection.unwrap(JdbcConnection.class).close();

            assertThat(connection.isClosed()).isTrue();
            assertIdle(context.getBean(LimiterRegistry.class).get("db"));
        });
    }

    @Test
    void switchedOffItLeavesTheBeanAlone() {
        runner.withPropertyValues(ENTRY + "bean=finalClass", "concurrency-limiter.enabled=false")
                .run(context -> assertThat(context.getBean("finalClass")).isInstanceOf(JdbcDataSource.class));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            datasource | db | data-sources[1].bean is 'datasource', but no DataSource bean has that name
            migration  | db | Name one of: finalClass, embedded, outer
            alias      | db | which an earlier entry limits
            outer      | bd | names the limiter 'bd', which is not configured
            """)
    void mistakeStopsTheStart(String bean, String limiter, String message) {
        runner.withPropertyValues(
                        ENTRY + "bean=finalClass",
                        "concurrency-limiter.data-sources[1].bean=" + bean,
                        "concurrency-limiter.data-sources[1].limiter=" + limiter)
                .run(context -> assertThat(context).getFailure().hasMessageContaining(message));
    }
}
