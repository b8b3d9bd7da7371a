package io.github.concurrencylimiter.integration;

import static io.github.concurrencylimiter.fixtures.Eventually.PATIENCE;
import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.integration.Application.assertIdle;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Holder;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterGrpcAutoConfiguration;
import io.grpc.BindableService;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.grpc.client.ClientInterceptorsConfigurer;
import org.springframework.grpc.client.GrpcChannelFactory;
import org.springframework.grpc.server.GlobalServerInterceptor;
import org.springframework.grpc.server.service.GrpcServiceConfigurer;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The settings, with Spring gRPC. The application calls its own server. limiter-grpc's tests have the kinds of call. */
class GrpcTest {

    private static final CompletableFuture<Void> SIGNED_IN = new CompletableFuture<>();

    private static Application application;
    private static Channel channel;

    static class Pricing {
        @ConcurrencyLimited(name = "pricing", key = "#product")
        public String price(String product) {
            return "3";
        }
    }

    @RestController
    static class Stock {
        private static String describeContext() {
            CallContext context = CallContext.current();
            return context.priority() + " " + context.tenant().orElse("-") + " "
                    + context.timeLeft().isPresent();
        }

        @Bean
        BindableService stockService(LimiterRegistry limiters) {
            return TextService.of(
                    "shop.Stock",
                    Map.of(
                            "Reserve", unused -> describeContext(),
                            "Count", unused -> describeContext(),
                            "Holders",
                                    unused -> limiters.get("stock").holders().stream()
                                            .map(Holder::origin)
                                            .toList()
                                            .toString(),
                            "Who", unused -> "you"));
        }

        @Bean
        BindableService prices(Pricing pricing) {
            return TextService.of("shop.Prices", Map.of("Get", pricing::price));
        }

        /** As early as an interceptor can be. Its thread-locals would not outlast a wait that came after it. */
        @Bean
        @GlobalServerInterceptor
        @Order(Ordered.HIGHEST_PRECEDENCE)
        ServerInterceptor signIn() {
            return new ServerInterceptor() {
                @Override
                public <Q, A> ServerCall.Listener<Q> interceptCall(
                        ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
                    if (call.getMethodDescriptor().getBareMethodName().equals("Who")) {
                        SIGNED_IN.complete(null);
                    }
                    return next.startCall(call, headers);
                }
            };
        }

        @GetMapping("/reserve")
        String reserve() {
            return CallContext.empty().withTenant("acme").call(() -> call(channel, "shop.Stock/Reserve"));
        }
    }

    @BeforeAll
    static void start() {
        int port = RedisServer.freePort();
        application = Application.serve(TextService.serverOn(port) + """
                concurrency-limiter.defaults.max-concurrent=1
                concurrency-limiter.instances.pricing.max-concurrent-per-key=1
                concurrency-limiter.instances.calls.max-concurrent-per-key=1
                concurrency-limiter.instances.stock.max-concurrent-per-key=1
                concurrency-limiter.instances.stock.queue-size=1
                concurrency-limiter.instances.stock.queue-size-per-key=0
                concurrency-limiter.instances.stock.queue-timeout=1m
                concurrency-limiter.instances.stock.track-holders=true
                concurrency-limiter.grpc.server[0].method=/shop.Stock/Reserve
                concurrency-limiter.grpc.server[0].limiter=stock
                concurrency-limiter.grpc.server[0].priority=low
                concurrency-limiter.grpc.server[0].trust-caller=true
                concurrency-limiter.grpc.server[1].method=shop.Stock/*
                concurrency-limiter.grpc.server[1].limiter=stock
                concurrency-limiter.grpc.server[1].priority=low
                concurrency-limiter.grpc.server[1].key=header:X-Tenant
                concurrency-limiter.grpc.clients[0].method=shop.Stock/Reserve
                concurrency-limiter.grpc.clients[0].limiter=calls
                concurrency-limiter.grpc.clients[0].propagate=true
                concurrency-limiter.grpc.clients[1].method=*
                concurrency-limiter.grpc.clients[1].propagate=true
                """, Pricing.class, Stock.class);
        channel = application.bean(GrpcChannelFactory.class).createChannel("127.0.0.1:" + port);
    }

    @AfterEach
    void nothingLeaked() {
        List.of("stock", "calls", "pricing").forEach(name -> assertIdle(application.limiter(name)));
    }

    @AfterAll
    static void stop() {
        application.close();
    }

    private static String call(Channel through, String method) {
        return ClientCalls.blockingUnaryCall(through, TextService.method(method), CallOptions.DEFAULT, "tea");
    }

    /** The answer, or else the status. */
    private static String outcome(Channel through, String method) {
        try {
            return call(through, method);
        } catch (StatusRuntimeException failure) {
            assertThat(failure.getStatus().getDescription()).isNotBlank();
            return failure.getStatus().getCode().name();
        }
    }

    private static Channel as(String tenant) {
        Metadata headers = new Metadata();
        headers.put(Metadata.Key.of("x-tenant", Metadata.ASCII_STRING_MARSHALLER), tenant);
        return ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers));
    }

    @Test
    void onlyATrustedCallersContextWinsOverTheEntrys() {
        CallContext.empty()
                .withPriority(Priority.HIGH)
                .withTenant("acme")
                .withTimeout(Duration.ofHours(1))
                .run(() -> {
                    assertThat(call(channel, "shop.Stock/Reserve")).isEqualTo("HIGH acme true");
                    assertThat(call(as("other"), "shop.Stock/Count")).isEqualTo("LOW other true");
                });
    }

    @Test
    void holdersAreNamedByTheirEntry() {
        assertThat(call(channel, "shop.Stock/Holders")).isEqualTo("[shop.Stock/*]");
    }

    @ParameterizedTest
    @CsvSource({"acme", "''"})
    void tenantOverItsShareIsToldSoAndLeavingOutTheHeaderGainsNothing(String tenant) {
        try (Permit share = application.limiter("stock").forKey(tenant).acquire()) {
            assertThat(outcome(tenant.isEmpty() ? channel : as(tenant), "shop.Stock/Count"))
                    .isEqualTo("RESOURCE_EXHAUSTED");
        }
    }

    @Test
    void otherInterceptorsRunAfterTheWait() {
        ConcurrencyLimiter stock = application.limiter("stock");
        CompletableFuture<String> waiting;
        try (Permit full = stock.acquire()) {
            waiting = onOwnThread(() -> call(channel, "shop.Stock/Who"));
            eventually(() -> assertThat(stock.stats().waiting()).isOne());

            assertThat(SIGNED_IN).isNotDone();
            assertThat(outcome(as("other"), "shop.Stock/Count")).isEqualTo("UNAVAILABLE");
        }
        assertThat(waiting).succeedsWithin(PATIENCE);
        assertThat(SIGNED_IN).isDone();
    }

    private static <T> CompletableFuture<T> onOwnThread(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, step -> new Thread(step).start());
    }

    @Test
    void limitedMethodsRejectionIsExplainedWithNoEntry() {
        ConcurrencyLimiter pricing = application.limiter("pricing");
        try (Permit full = pricing.acquire()) {
            assertThat(outcome(channel, "shop.Prices/Get")).isEqualTo("UNAVAILABLE");
        }
        try (Permit share = pricing.forKey("tea").acquire()) {
            assertThat(outcome(channel, "shop.Prices/Get")).isEqualTo("RESOURCE_EXHAUSTED");
        }
        assertThat(call(channel, "shop.Prices/Get")).isEqualTo("3");
    }

    @Test
    void rejectedClientCallIs503InAController() {
        try (Permit share = application.limiter("calls").forKey("acme").acquire()) {
            assertThat(application.get("/reserve").join().statusCode()).isEqualTo(503);
        }
        assertThat(application.get("/reserve").join().statusCode()).isEqualTo(200);
    }

    private static ApplicationContextRunner runnerWith(String settings) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        ConcurrencyLimiterAutoConfiguration.class, LimiterGrpcAutoConfiguration.class))
                .withBean(BindableService.class, () -> TextService.of("shop.Stock", Map.of("Count", text -> text)))
                .withPropertyValues("concurrency-limiter.instances.stock.max-concurrent=1")
                .withPropertyValues(settings.replaceAll("(^| )", "$1concurrency-limiter.grpc.")
                        .split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            server[0].method=shop.Stok/* server[0].limiter=stock | The methods are: shop.Stock/Count
            server[0].method=shop.Stock server[0].limiter=stock  | which is not a gRPC method
            server[0].method=* server[0].limiter=stok            | names the limiter 'stok'
            server[0].method=*                                   | has no limiter
            server[0].method=* server[0].limiter=stock server[0].key=principal      | names no text header
            server[0].method=* server[0].limiter=stock server[0].key=header:who-bin | names no text header
            server[0].method=* server[0].limiter=stock server[0].key=header:who     | no limiter takes keys
            server[0].method=* server[0].limiter=stock server[1].method=shop.* server[1].limiter=stock | earlier entries take all
            clients[0].method=shop.Stock/*                       | has no limiter
            clients[0].method=* clients[0].limiter=stok          | names the limiter 'stok'
            clients[0].method=* clients[0].limiter=stock clients[1].method=a.B/* clients[1].limiter=stock | an earlier entry takes all
            """)
    void mistakeStopsTheStart(String settings, String message) {
        runnerWith(settings)
                .withBean(GrpcServiceConfigurer.class, () -> mock(GrpcServiceConfigurer.class))
                .withBean(ClientInterceptorsConfigurer.class)
                .run(context -> assertThat(context).getFailure().hasMessageContaining(message));
    }

    @ParameterizedTest
    @CsvSource({"server, server", "clients, client"})
    void entryThatNothingWouldApplyStopsTheStart(String list, String side) {
        ApplicationContextRunner runner = runnerWith(list + "[0].method=* " + list + "[0].limiter=stock");

        for (ApplicationContextRunner each :
                List.of(runner, runner.withClassLoader(new FilteredClassLoader("org.springframework.grpc")))) {
            each.run(context -> assertThat(context).getFailure().hasMessageContaining("has no Spring gRPC " + side));
        }
        runner.withPropertyValues("spring.grpc." + side + ".enabled=false")
                .run(context -> assertThat(context).hasNotFailed());
    }
}
