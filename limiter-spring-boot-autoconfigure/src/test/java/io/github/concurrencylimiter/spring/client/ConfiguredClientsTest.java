package io.github.concurrencylimiter.spring.client;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verifyNoInteractions;
import static org.springframework.test.web.client.match.MockRestRequestMatchers.anything;
import static org.springframework.test.web.client.response.MockRestResponseCreators.withSuccess;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Holder;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterRedisAutoConfiguration;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.test.web.client.MockRestServiceServer;
import org.springframework.web.client.RestClient;

/** The setting {@code clients}: which clients and requests it reaches, and its mistakes. */
@SuppressWarnings("removal") // RestTemplate.
class ConfiguredClientsTest extends ConfiguredClients {

    private static void assertMistake(ApplicationContextRunner runner, String... fragments) {
        runner.run(context -> assertThat(context).getFailure().hasMessageContainingAll(fragments));
    }

    @ParameterizedTest
    @EnumSource(names = {"REST_CLIENT", "REST_TEMPLATE", "WEB_CLIENT", "HTTP_EXCHANGE", "HTTP_EXCHANGE_ON_WEB_CLIENT"})
    void serverNeverSeesMoreSlowDownloadsThanTheLimit(Kind kind) {
        runner.withPropertyValues(LIMITER + "queue-size=10").run(context -> {
            assertAtMostTwoDownloadsAtOnce(List.of(kind.in(context)));

            assertThat(limiter(context).stats().admitted()).isEqualTo(6);
            assertThat(limiter(context).stats().running()).isZero();
        });
    }

    @ParameterizedTest
    @EnumSource
    void everyClientIsLimitedOnceFromItsFirstRequest(Kind kind) {
        runner.withUserConfiguration(Kind.OwnBeans.class).run(context -> {
            UnaryOperator<String> client = kind.in(context);

            assertThat(client.apply(partner.url("/api/ok"))).isEqualTo(Partner.BODY);
            assertThat(limiter(context).stats().admitted()).isOne();
            assertIdle(context);

            limiter(context).setMaxConcurrent(0);
            assertThatThrownBy(() -> client.apply(partner.url("/api/ok"))).isInstanceOf(CallRejectedException.class);
            assertThat(partner.requests()).isOne();
        });
    }

    @Test
    void mockedClientsAreLeftAlone() {
        RestClient client = mock(RestClient.class);
        var template = mock(org.springframework.web.client.RestTemplate.class);

        runner.withBean(RestClient.class, () -> client)
                .withBean(org.springframework.web.client.RestTemplate.class, () -> template)
                .run(context -> assertThat(context.getBean(RestClient.class)).isSameAs(client));

        verifyNoInteractions(client, template);
    }

    @Test
    void builderStillFindsWhatWasKeptUnderIt() {
        RestClient.Builder own = RestClient.builder();
        Map<RestClient.Builder, String> servers = new ConcurrentHashMap<>(Map.of(own, "mock"));

        bare.withBean(RestClient.Builder.class, () -> own)
                .run(context -> assertThat(servers.get(context.getBean(RestClient.Builder.class)))
                        .isEqualTo("mock"));
    }

    @Test
    void clientOfAMockServerIsLimited() {
        runner.run(context -> {
            var template = Kind.template(context);
            MockRestServiceServer.bindTo(template).build().expect(anything()).andRespond(withSuccess("mock", null));

            assertThat(Kind.of(template).apply(partner.url("/api/ok"))).isEqualTo("mock");
            assertThat(limiter(context).stats().admitted()).isOne();
            assertIdle(context);
        });
    }

    @Nested
    @Tag("slow")
    @NeedsRedis
    class WithClusterScope {

        @Test
        void limitHoldsAcrossApplications(@TempDir Path directory) throws Exception {
            try (RedisServer redis = new RedisServer(directory).start()) {
                ApplicationContextRunner clustered = runner.withConfiguration(
                                AutoConfigurations.of(LimiterRedisAutoConfiguration.class))
                        .withPropertyValues(
                                LIMITER + "scope=cluster",
                                LIMITER + "queue-size=10",
                                "concurrency-limiter.redis.timeout=5s",
                                "concurrency-limiter.redis.lease=60s",
                                "concurrency-limiter.redis.url=" + redis.url());

                clustered.run(one -> clustered.run(other ->
                        assertAtMostTwoDownloadsAtOnce(List.of(Kind.REST_CLIENT.in(one), Kind.WEB_CLIENT.in(other)))));
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"REST_CLIENT", "WEB_CLIENT"})
    void onlyTheFirstMatchingEntryAppliesAndOtherUrlsAreFree(Kind kind) {
        runner.withPropertyValues(
                        "concurrency-limiter.instances.closed.max-concurrent=0",
                        "concurrency-limiter.clients[1].url=" + partner.url("/*/ok"),
                        "concurrency-limiter.clients[1].limiter=closed")
                .run(context -> {
                    UnaryOperator<String> client = kind.in(context);

                    assertThat(client.apply(partner.url("/api/ok"))).isEqualTo(Partner.BODY);
                    assertThat(client.apply(partner.url("/ok"))).isEqualTo(Partner.BODY);
                    assertThatThrownBy(() -> client.apply(partner.url("/other/ok")))
                            .isInstanceOf(CallRejectedException.class);
                    assertThat(limiter(context).stats().admitted()).isOne();
                });
    }

    @ParameterizedTest
    @EnumSource(names = {"REST_CLIENT", "WEB_CLIENT"})
    void eachHostHasItsShareAndHoldersShowNoUrl(Kind kind) {
        runner.withPropertyValues(
                        LIMITER + "max-concurrent-per-key=1", LIMITER + "track-holders=true", ENTRY + "per-host=true")
                .run(context -> {
                    UnaryOperator<String> client = kind.in(context);
                    String port = ":" + partner.port();
                    CompletableFuture<String> held = inBackground(client, "http://localhost" + port + "/api/held");
                    eventually(() -> assertThat(partner.requests()).isOne());

                    assertThatThrownBy(() -> client.apply("http://LOCALHOST" + port + "/api/ok"))
                            .isInstanceOfSatisfying(
                                    CallRejectedException.class,
                                    rejected -> assertThat(rejected.rejection().reason())
                                            .isEqualTo(Rejection.Reason.KEY_FULL));
                    assertThat(client.apply(partner.url("/api/ok"))).isEqualTo(Partner.BODY);
                    assertThat(limiter(context).holders())
                            .map(Holder::origin)
                            .containsExactly("concurrency-limiter.clients[0]");

                    partner.release();
                    assertThat(held.join()).isEqualTo(Partner.BODY);
                });
    }

    @ParameterizedTest
    @CsvSource({"high, 0", "low, 1"})
    void priorityDecidesWhoMayUseTheReserve(String priority, int rejected) {
        runner.withPropertyValues(LIMITER + "reserved-for-high=1", ENTRY + "priority=" + priority)
                .run(context -> {
                    try (Permit taken = limiter(context).acquire()) {
                        inBackground(Kind.REST_CLIENT.in(context), partner.url("/api/ok"))
                                .exceptionally(Throwable::toString)
                                .join();
                    }

                    assertThat(limiter(context).stats().rejected(Priority.LOW)).isEqualTo(rejected);
                    assertThat(partner.requests()).isEqualTo(1 - rejected);
                });
    }

    @Test
    void requestFromABeanThatIsBeingMadeIsLimited() {
        runner.withPropertyValues(LIMITER + "max-concurrent=0")
                .withBean(Eager.class)
                .run(context -> assertThat(context).getFailure().hasRootCauseInstanceOf(CallRejectedException.class));
        assertThat(partner.requests()).isZero();
    }

    @Test
    void switchedOffEntriesAddNothingToAClient() {
        runner.withPropertyValues("concurrency-limiter.enabled=false")
                .run(context -> assertThat(Kind.restClients(context).build())
                        .hasSameClassAs(RestClient.create())
                        .extracting("clientRequestFactory", "interceptors", "initializers")
                        .noneMatch(part -> String.valueOf(part).contains("concurrencylimiter")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            url=partner.example/** | concurrency-limiter.clients[0].url is not a URL pattern
            limiter=partnre | Did you mean 'partner'?
            per-host=true | clients[0].per-host is set, but the limiter 'partner' makes no use of keys
            """)
    void mistakeStopsEvenALazyStart(String setting, String message) {
        assertMistake(
                bare.withPropertyValues(ENTRY + setting)
                        .withInitializer(context ->
                                context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor())),
                message);
    }

    @Test
    void entryThatAnEarlierOneHidesStopsTheStart() {
        assertMistake(
                bare.withPropertyValues(
                        "concurrency-limiter.clients[1].url=" + partner.url("/api/orders"),
                        "concurrency-limiter.clients[1].limiter=partner"),
                "concurrency-limiter.clients[1] can never apply",
                "Move it above concurrency-limiter.clients[0]");
    }

    @Test
    void entriesThatNoBuilderCouldApplyStopTheStart() {
        ApplicationContextRunner withoutBuilders = bare.withClassLoader(new FilteredClassLoader(
                "org.springframework.boot.restclient",
                "org.springframework.boot.webclient",
                "org.springframework.boot.web.client",
                "org.springframework.boot.web.reactive.function.client"));

        assertMistake(
                withoutBuilders, "concurrency-limiter.clients would limit nothing", "spring-boot-starter-restclient");
        withoutBuilders
                .withBean(RestClient.class, RestClient::create)
                .run(context -> assertThat(context).hasNotFailed());
    }

    static class Eager {
        Eager(RestClient.Builder builder, org.springframework.core.env.Environment environment) {
            String url = environment.getRequiredProperty(ENTRY + "url");
            builder.build()
                    .get()
                    .uri(url.replace("**", "ok").replace("*", "127.0.0.1"))
                    .retrieve()
                    .toBodilessEntity();
        }
    }
}
