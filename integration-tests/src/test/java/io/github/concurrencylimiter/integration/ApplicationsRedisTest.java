package io.github.concurrencylimiter.integration;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.MappingSocketAddressResolver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.SingletonBeanRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;

/** Which Redis a cluster limiter uses in an application that has Spring Data Redis, with Lettuce and with Jedis. */
@NeedsRedis
@Tag("slow")
class ApplicationsRedisTest {

    private static final String LEASES = "concurrency-limiter:v1:{partner}:leases";
    private static final String LETTUCE = "spring.data.redis.client-type=lettuce";

    @TempDir
    static Path directory;

    /** The server that {@code spring.data.redis} names. */
    private static RedisServer configured;

    /** The server that the application's own beans name. */
    private static RedisServer own;

    @BeforeAll
    static void startServers() throws IOException {
        configured = new RedisServer(directory).start();
        own = new RedisServer(directory).start();
        own.ok("ACL SETUSER app on >p@ss ~* &* +@all");
    }

    @AfterAll
    static void stopServers() {
        configured.close();
        own.close();
    }

    private static Application start(String settings, Class<?>... beans) {
        return Application.start("""
                test.uses=redis
                spring.data.redis.host=127.0.0.1
                spring.data.redis.port=%d
                concurrency-limiter.redis.timeout=5s
                concurrency-limiter.instances.partner.max-concurrent=5
                concurrency-limiter.instances.partner.scope=cluster
                """.formatted(configured.port()) + settings, beans);
    }

    private static void assertLeaseIn(RedisServer redis, int database, String client, Application application) {
        try (application) {
            application.limiter("partner").run(() -> {
                assertThat(redis.cli("-n " + database + " ZCARD " + LEASES)).containsExactly("1");
                assertThat(redis.cli("CLIENT LIST"))
                        .filteredOn(connection -> connection.contains("cmd=eval"))
                        .singleElement()
                        .asString()
                        .containsPattern(client);
            });
        }
        assertThat(redis.cli("-n " + database + " KEYS *")).isEmpty();
        eventually(() -> assertThat(redis.cli("CLIENT LIST")).hasSize(1));
    }

    static class OwnFactory {
        @Bean
        LettuceConnectionFactory factory() {
            RedisStandaloneConfiguration server = new RedisStandaloneConfiguration("127.0.0.1", own.port());
            server.setUsername("app");
            server.setPassword("p@ss");
            server.setDatabase(3);
            ClientOptions options = ClientOptions.builder()
                    .protocolVersion(ProtocolVersion.RESP2)
                    .build();
            return new LettuceConnectionFactory(
                    server,
                    LettuceClientConfiguration.builder()
                            .clientName("shop")
                            .clientOptions(options)
                            .build());
        }
    }

    @Test
    void ownFactoryGivesTheServerCredentialsAndOptions() {
        assertLeaseIn(own, 3, "name=shop .*user=app .*resp=2", start("", OwnFactory.class));
    }

    static class MappedAddresses {
        @Bean(destroyMethod = "shutdown")
        ClientResources resources() {
            return ClientResources.builder()
                    .socketAddressResolver(MappingSocketAddressResolver.create(
                            (HostAndPort address) -> HostAndPort.of("127.0.0.1", own.port())))
                    .build();
        }
    }

    @Test
    void bootsFactoryGivesWhatTheApplicationHasCustomised() {
        assertLeaseIn(own, 2, "db=2", start(LETTUCE + "\nspring.data.redis.database=2", MappedAddresses.class));
    }

    static class CallsWhileDestroyed {
        @Bean
        CompletableFuture<String> outcome() {
            return new CompletableFuture<>();
        }

        @Bean
        DisposableBean lastCall(LimiterRegistry limiters, CompletableFuture<String> outcome) {
            ConcurrencyLimiter partner = limiters.get("partner");
            return () -> outcome.complete(partner.call(() -> "ran", Rejection::message));
        }
    }

    /** A factory shuts its client down, and perhaps that client's threads, before any bean is destroyed. */
    @ParameterizedTest
    @ValueSource(classes = {OwnFactory.class, MappedAddresses.class})
    void callsGoOnAfterTheFactoryHasStopped(Class<?> setUp) {
        CompletableFuture<?> outcome;
        try (Application application = start(LETTUCE, setUp, CallsWhileDestroyed.class)) {
            outcome = application.bean(CompletableFuture.class);
        }

        assertThat(outcome.getNow(null)).isEqualTo("ran");
    }

    static class SecondFactory {
        @Bean
        LettuceConnectionFactory cache() {
            return new LettuceConnectionFactory("127.0.0.1", configured.port());
        }
    }

    @Test
    void severalFactoriesStopTheStart() {
        // Boot's own templates would stop it too, in other words.
        assertThatThrownBy(() -> start("test.uses=", OwnFactory.class, SecondFactory.class))
                .hasStackTraceContaining("several beans could say where Redis is: [factory, cache]");
    }

    static class StaticReplicas {
        @Bean
        LettuceConnectionFactory factory() {
            return new LettuceConnectionFactory(new RedisStaticMasterReplicaConfiguration("127.0.0.1", own.port()));
        }
    }

    @Test
    void factoryThatKnowsNoPrimaryStopsTheStart() {
        assertThatThrownBy(() -> start("", StaticReplicas.class))
                .hasStackTraceContaining("the bean 'factory' does not say which server is the primary");
    }

    @Test
    void frozenFirstSentinelCostsSecondsAndNotMinutes() throws IOException {
        try (RedisServer frozen = new RedisServer(directory, "--sentinel").start();
                RedisServer sentinel = new RedisServer(directory, "--sentinel").start()) {
            sentinel.ok("SENTINEL MONITOR main 127.0.0.1 " + own.port() + " 1");
            frozen.signal("STOP");

            try (Application application = start("""
                    %s
                    spring.data.redis.sentinel.master=main
                    spring.data.redis.sentinel.nodes=127.0.0.1:%d,127.0.0.1:%d
                    """.formatted(LETTUCE, frozen.port(), sentinel.port()))) {
                eventually(() -> assertThat(application.limiter("partner").call(own::keys, rejection -> null))
                        .contains(LEASES));
            }
        }
    }

    @Test
    void applicationThatMayHaveBeenOnJedisMustChooseEvenWithNoClusterLimiter() {
        assertThatThrownBy(() -> start("concurrency-limiter.instances.partner.scope=local"))
                .hasStackTraceContaining("limiter-redis brings Lettuce")
                .hasStackTraceContaining("spring.data.redis.client-type");
    }

    @Test
    void applicationStaysOnJedisAndTheLimiterFollowsItsSettings() {
        Application application = start("spring.data.redis.client-type=jedis\nspring.data.redis.database=4");

        assertThat(application.context().getBeansOfType(JedisConnectionFactory.class))
                .hasSize(1);
        assertLeaseIn(configured, 4, "db=4", application);
    }

    /** As from Docker Compose or Testcontainers. The interface has another name on each Boot. */
    static class Details implements ImportBeanDefinitionRegistrar {
        @Override
        public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
            String name = SpringBootVersion.getVersion().startsWith("3.")
                    ? "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails"
                    : "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails";
            Object standalone =
                    stub(name + "$Standalone", Map.of("getHost", "127.0.0.1", "getPort", own.port(), "getDatabase", 5));
            Object details =
                    stub(name, Map.of("getStandalone", standalone, "getUsername", "app", "getPassword", "p@ss"));
            ((SingletonBeanRegistry) registry).registerSingleton("details", details);
        }

        private static Object stub(String name, Map<String, Object> answers) {
            return mock(
                    ClassUtils.resolveClassName(name, null),
                    call -> answers.get(call.getMethod().getName()));
        }
    }

    @Import(Details.class)
    static class WithDetails {}

    @Test
    void connectionDetailsWinOverTheSettings() {
        assertLeaseIn(own, 5, "user=app", start(LETTUCE, WithDetails.class));
    }

    @ParameterizedTest
    @ValueSource(strings = {"spring.data.redis.client-type=jedis", "test.uses="})
    void connectionDetailsThatNoLettuceClientFollowsStopTheStart(String setting) {
        assertThatThrownBy(() -> start(setting, WithDetails.class)).hasStackTraceContaining("the bean 'details'");
    }

    static class OwnJedis {
        @Bean
        JedisConnectionFactory jedis() {
            return new JedisConnectionFactory(new RedisStandaloneConfiguration("127.0.0.1", own.port()));
        }
    }

    @Test
    void ownJedisFactoryNeedsTheUrl() {
        assertThatThrownBy(() -> start("", OwnJedis.class)).hasStackTraceContaining("the bean 'jedis'");

        assertLeaseIn(own, 0, "db=0", start("concurrency-limiter.redis.url=" + own.url(), OwnJedis.class));
    }
}
