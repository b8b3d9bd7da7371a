package io.github.concurrencylimiter.spring.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.fixtures.SelfSignedCertificate;
import io.github.concurrencylimiter.redis.RedisPermits;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterMetricsAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterRedisAutoConfiguration;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.ReflectionUtils;

/** Which Redis a cluster limiter uses, and for how long. */
@NeedsRedis
class ApplicationsRedisTest {

    private static final String DATA = "spring.data.redis.";
    private static final String LEASES = "concurrency-limiter:v1:{partner}:leases";
    private static final String SCRIPT = "io/github/concurrencylimiter/redis/permits.lua";

    @TempDir
    static Path directory;

    private static RedisServer server;

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    SslAutoConfiguration.class,
                    ConcurrencyLimiterAutoConfiguration.class,
                    LimiterRedisAutoConfiguration.class))
            .withPropertyValues(
                    "concurrency-limiter.redis.timeout=5s",
                    "concurrency-limiter.instances.partner.max-concurrent=5",
                    "concurrency-limiter.instances.partner.scope=cluster");

    @BeforeAll
    static void start() throws IOException {
        server = new RedisServer(directory).start();
        server.ok("ACL SETUSER app on >p@ss ~* &* +@all");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    private static ConcurrencyLimiter partnerOf(ApplicationContext context) {
        return context.getBean(LimiterRegistry.class).get("partner");
    }

    private static void assertLeaseIn(
            RedisServer redis, int database, String client, ApplicationContextRunner application) {
        application.run(context -> partnerOf(context).run(() -> {
            assertThat(redis.cli("-n " + database + " ZCARD " + LEASES)).containsExactly("1");
            assertThat(redis.cli("CLIENT LIST")).anyMatch(line -> line.matches(".*" + client + ".*"));
        }));
        assertThat(redis.cli("-n " + database + " KEYS *")).isEmpty();
    }

    @Test
    void hostPortCredentialsDatabaseAndName() {
        assertLeaseIn(
                server,
                2,
                "name=shop .*user=app",
                runner.withPropertyValues(
                        DATA + "host=127.0.0.1",
                        DATA + "port=" + server.port(),
                        DATA + "username=app",
                        DATA + "password=p@ss",
                        DATA + "database=2",
                        DATA + "clientName=shop"));
    }

    @Test
    void urlWinsOverTheOtherSettings() {
        assertLeaseIn(
                server,
                3,
                "user=app",
                runner.withPropertyValues(
                        DATA + "url=redis://app:p%40ss@127.0.0.1:" + server.port() + "/3",
                        DATA + "database=2",
                        DATA + "password=no"));
    }

    @Test
    void ownUrlWinsOverTheApplications() {
        assertLeaseIn(
                server,
                4,
                "cmd=eval",
                runner.withPropertyValues(
                        DATA + "url=" + server.url(), "concurrency-limiter.redis.url=" + server.url() + "/4"));
    }

    @Test
    void sentinelWithAPasswordOfItsOwn() throws IOException {
        try (RedisServer sentinel = new RedisServer(directory, "--sentinel").start()) {
            sentinel.ok("SENTINEL MONITOR main 127.0.0.1 " + server.port() + " 1");
            sentinel.ok("ACL SETUSER default >watch");
            assertLeaseIn(
                    server,
                    6,
                    "user=app",
                    runner.withPropertyValues(
                            DATA + "sentinel.master=main",
                            DATA + "sentinel.nodes=127.0.0.1:" + sentinel.port(),
                            DATA + "sentinel.password=watch",
                            DATA + "username=app",
                            DATA + "password=p@ss",
                            DATA + "database=6"));
        }
    }

    @Test
    void tlsWithABundle() throws IOException, GeneralSecurityException {
        SelfSignedCertificate certificate = new SelfSignedCertificate(directory);
        int port = RedisServer.freePort();
        try (RedisServer secure = new RedisServer(directory, certificate.redisOptions(port)).start()) {
            assertLeaseIn(
                    secure,
                    0,
                    "laddr=127.0.0.1:" + port,
                    runner.withPropertyValues(
                            DATA + "host=127.0.0.1",
                            DATA + "port=" + port,
                            DATA + "ssl.bundle=redis",
                            "spring.ssl.bundle.pem.redis.truststore.certificate="
                                    + certificate.pem().toUri()));
        }
    }

    /** These only read the address, and connect to nothing. */
    @Test
    void clusterNodesAndBootsDefaults() {
        addressOf(
                new ApplicationContextRunner()
                        .withPropertyValues(DATA + "cluster.nodes=one:1, [::1]:2", DATA + "ssl.enabled=true"),
                address -> {
                    assertThat(address.isCluster()).isTrue();
                    assertThat(address.uris())
                            .allMatch(RedisURI::isSsl)
                            .extracting(RedisURI::getHost)
                            .containsExactly("one", "::1");
                });
        addressOf(
                new ApplicationContextRunner().withPropertyValues(DATA + "database=1"),
                address -> assertThat(address.uris()).map(RedisURI::toString).containsExactly("redis://localhost/1"));
    }

    private static void addressOf(ApplicationContextRunner application, Consumer<RedisAddress> assertion) {
        application.run(
                context -> assertion.accept(SettingsAddress.find(context).orElseThrow()));
    }

    @ParameterizedTest
    @CsvSource({
        "url=http://:hunter2@host, url must have the form",
        "url=redis://:hunter2 x@host, url must have the form",
        "url=redis://me:hunter2/x@host, url must have the form",
        "port=70000, port or database is wrong",
        "cluster.nodes=host, cluster.nodes must be a list of host:port",
        "sentinel.nodes=host:1, sentinel.master must be set",
        "masterreplica.nodes=host:1, which node is the primary"
    })
    void mistakeIsNamedWithoutThePassword(String setting, String message) {
        new ApplicationContextRunner()
                .withPropertyValues(DATA + setting)
                .run(context -> assertThatThrownBy(() -> SettingsAddress.find(context))
                        .hasMessageContaining(message)
                        .hasMessageNotContaining("hunter2")
                        .hasNoCause());
    }

    @Test
    void evictingRedisStopsTheStartUnlessThatIsAllowed() throws IOException {
        try (RedisServer cache =
                new RedisServer(directory, "--maxmemory", "64mb", "--maxmemory-policy", "allkeys-lru").start()) {
            ApplicationContextRunner application = runner.withPropertyValues(DATA + "url=" + cache.url());

            application.run(context -> assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContainingAll("'partner'", "allkeys-lru", "concurrency-limiter.redis.allow-eviction"));
            eventually(() -> assertThat(cache.cli("CLIENT LIST")).hasSize(1));

            assertLeaseIn(
                    cache,
                    0,
                    "cmd=eval",
                    application.withPropertyValues("concurrency-limiter.redis.allow-eviction=true"));
        }
    }

    @Test
    void onlyTheLimiterWhoseKeysAreRefusedIsUnreachable() {
        server.ok("ACL SETUSER narrow on >pw ~*{partner}* &* +@all");
        runner.withConfiguration(AutoConfigurations.of(LimiterMetricsAutoConfiguration.class))
                .withPropertyValues(
                        DATA + "url=redis://narrow:pw@127.0.0.1:" + server.port(),
                        "concurrency-limiter.instances.refused.max-concurrent=1",
                        "concurrency-limiter.instances.refused.scope=cluster")
                .run(context -> {
                    MeterRegistry meters = new SimpleMeterRegistry();
                    context.getBean(MeterBinder.class).bindTo(meters);
                    assertThat(context.getBean(LimiterRegistry.class)
                                    .get("refused")
                                    .tryAcquire())
                            .isEmpty();
                    partnerOf(context).run(() -> {});

                    assertThat(meters.get("concurrency.limiter.redis.reachable").gauges())
                            .map(gauge -> gauge.getId().getTag("name") + "=" + gauge.value())
                            .containsExactlyInAnyOrder("partner=1.0", "refused=0.0");
                });
    }

    @Test
    void whatIsLookedUpByNameHasHints() {
        RuntimeHints hints = new RuntimeHints();
        new RedisHints().registerHints(hints, getClass().getClassLoader());

        assertThat(hints).matches(RuntimeHintsPredicates.resource().forResource(SCRIPT));
        assertThat(RedisPermits.class.getClassLoader().getResource(SCRIPT)).isNotNull();
        assertThat(hints.reflection().getTypeHint(RedisClient.class).fields())
                .allMatch(field -> ReflectionUtils.findField(RedisClient.class, field.getName()) != null)
                .isNotEmpty();
        assertThat(hints).matches(RuntimeHintsPredicates.reflection().onType(RedisClusterClient.class));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void beanThatWasMadeBeforeRedisCanMakeCallsWhileItIsDestroyed(boolean withClientBean) {
        AtomicReference<ConcurrencyLimiter> partner = new AtomicReference<>();
        CompletableFuture<String> outcome = new CompletableFuture<>();
        DisposableBean early = () -> outcome.complete(partner.get().call(() -> "ran", Rejection::message));
        ApplicationContextRunner application = runner.withInitializer(
                        context -> context.addBeanFactoryPostProcessor(beans -> beans.getBean("early")))
                .withBean("early", DisposableBean.class, () -> early);

        (withClientBean
                        ? application.withBean(RedisClient.class, () -> RedisClient.create(server.url()))
                        : application.withPropertyValues("concurrency-limiter.redis.url=" + server.url()))
                .run(context -> partner.set(partnerOf(context)));

        assertThat(outcome).isCompletedWithValue("ran");
        assertThat(server.keys()).isEmpty();
    }

    @Test
    void bootsExecutorCanMakeCallsWhileItDrains() {
        CompletableFuture<String> outcome = new CompletableFuture<>();

        runner.withConfiguration(AutoConfigurations.of(TaskExecutionAutoConfiguration.class))
                .withPropertyValues(
                        DATA + "url=" + server.url(),
                        "spring.task.execution.shutdown.await-termination=true",
                        "spring.task.execution.shutdown.await-termination-period=1m")
                .withInitializer(context -> context.addBeanFactoryPostProcessor(beans ->
                        beans.getBeanDefinition("concurrencyLimiterRegistry").setDependsOn("applicationTaskExecutor")))
                .run(context -> {
                    ConcurrencyLimiter partner = partnerOf(context);
                    ThreadPoolTaskExecutor executor = context.getBean(ThreadPoolTaskExecutor.class);
                    executor.execute(() -> {
                        eventually(() -> assertThat(
                                        executor.getThreadPoolExecutor().isShutdown())
                                .isTrue());
                        outcome.complete(partner.call(() -> "ran", Rejection::message));
                    });
                });

        assertThat(outcome).isCompletedWithValue("ran");
    }
}
