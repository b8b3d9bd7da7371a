package io.github.concurrencylimiter.integration.clients;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.integration.Application.assertIdle;
import static org.assertj.core.api.Assertions.assertThat;

import feign.FeignException;
import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.integration.Application;
import io.github.concurrencylimiter.integration.TextService;
import io.grpc.BindableService;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.cloud.openfeign.EnableFeignClients;
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.context.annotation.Bean;
import org.springframework.grpc.client.GrpcChannelFactory;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** An edge calls orders with Feign, and orders calls stock with gRPC. Only the edge knows of priorities. */
@Tag("slow")
@Timeout(300)
class ThreeServicesTest {

    private static final int CHECKOUTS = 100;
    private static final int BROWSERS = 10;
    private static final int MOST_REQUESTS_OF_A_BROWSER = 20_000;
    private static final Duration NETWORK = Duration.ofMillis(2);
    private static final Duration WORK = Duration.ofMillis(15);

    @FeignClient("orders")
    interface OrdersApi {
        @GetMapping("/orders")
        String order();
    }

    @RestController
    @EnableFeignClients(clients = OrdersApi.class)
    static class Edge {
        private final OrdersApi orders;

        Edge(OrdersApi orders) {
            this.orders = orders;
        }

        @GetMapping({"/checkout", "/browse"})
        ResponseEntity<String> serve() {
            LockSupport.parkNanos(NETWORK.toNanos());
            try {
                return ResponseEntity.ok(orders.order());
            } catch (FeignException.ServiceUnavailable busy) {
                return ResponseEntity.status(503).build();
            }
        }
    }

    @RestController
    static class Orders {
        private final Channel stock;

        Orders(GrpcChannelFactory channels, @Value("${stock.port}") int port) {
            stock = channels.createChannel("127.0.0.1:" + port);
        }

        @GetMapping("/orders")
        ResponseEntity<String> order() {
            LockSupport.parkNanos(NETWORK.toNanos());
            try {
                return ResponseEntity.ok(ClientCalls.blockingUnaryCall(
                        stock, TextService.method("shop.Stock/Reserve"), CallOptions.DEFAULT, "tea"));
            } catch (StatusRuntimeException busy) {
                return ResponseEntity.status(503).build();
            }
        }
    }

    static class Warehouse {
        @Bean
        BindableService stockService() {
            return TextService.of("shop.Stock", Map.of("Reserve", item -> {
                LockSupport.parkNanos(WORK.toNanos());
                CallContext context = CallContext.current();
                return item + " for " + context.tenant().orElse("nobody")
                        + (context.timeLeft().isPresent() ? ", in time" : "");
            }));
        }
    }

    @Test
    void everyCheckoutSurvivesAFlood() {
        int port = RedisServer.freePort();
        try (Application stock = Application.start(TextService.serverOn(port) + """
                        concurrency-limiter.instances.stock.max-concurrent=1
                        concurrency-limiter.instances.stock.queue-size=2
                        concurrency-limiter.grpc.server[0].method=shop.Stock/*
                        concurrency-limiter.grpc.server[0].limiter=stock
                        concurrency-limiter.grpc.server[0].trust-caller=true
                        """, Warehouse.class);
                Application orders = Application.serve("""
                        test.uses=grpc
                        spring.grpc.server.enabled=false
                        stock.port=%d
                        concurrency-limiter.instances.orders.max-concurrent=50
                        concurrency-limiter.web.routes[0].path=/orders
                        concurrency-limiter.web.routes[0].limiter=orders
                        concurrency-limiter.web.routes[0].trust-caller=true
                        concurrency-limiter.grpc.clients[0].method=shop.Stock/*
                        concurrency-limiter.grpc.clients[0].propagate=true
                        """.formatted(port), Orders.class);
                Application edge = Application.serve("""
                        test.uses=cloud
                        spring.cloud.discovery.client.simple.instances.orders[0].uri=%s
                        concurrency-limiter.instances.site.max-concurrent=50
                        concurrency-limiter.web.routes[0].path=/checkout
                        concurrency-limiter.web.routes[0].limiter=site
                        concurrency-limiter.web.routes[0].priority=high
                        concurrency-limiter.web.routes[0].key=header:X-Customer
                        concurrency-limiter.web.routes[0].deadline=2m
                        concurrency-limiter.web.routes[1].path=/browse
                        concurrency-limiter.web.routes[1].limiter=site
                        concurrency-limiter.web.routes[1].priority=low
                        concurrency-limiter.clients[0].url=http://orders/**
                        concurrency-limiter.clients[0].propagate=true
                        """.formatted(orders.url("")), Edge.class)) {
            List<String> receipts = checkOutDuringAFlood(edge, stock.limiter("stock"));

            assertThat(receipts).hasSize(CHECKOUTS).containsOnly("tea for Ada & Co, in time");
            assertThat(stock.limiter("stock").stats().rejected(Priority.LOW)).isGreaterThanOrEqualTo(CHECKOUTS);
            assertIdle(stock.limiter("stock"));
            assertIdle(orders.limiter("orders"));
            assertIdle(edge.limiter("site"));
        }
    }

    private static List<String> checkOutDuringAFlood(Application edge, ConcurrencyLimiter bottleneck) {
        RestClient customers = RestClient.builder()
                .requestFactory(new SimpleClientHttpRequestFactory())
                .baseUrl(edge.url(""))
                .defaultHeader("X-Customer", "Ada & Co")
                .build();
        // The first request sets up Feign's load balancer and the channel.
        get(customers, "/browse");
        AtomicBoolean flooding = new AtomicBoolean(true);
        Runnable browse = () -> {
            for (int i = 0; i < MOST_REQUESTS_OF_A_BROWSER && flooding.get(); i++) {
                get(customers, "/browse");
            }
        };
        List<CompletableFuture<Void>> browsers = Stream.generate(
                        () -> CompletableFuture.runAsync(browse, task -> new Thread(task).start()))
                .limit(BROWSERS)
                .toList();
        List<String> receipts = new ArrayList<>();
        try {
            while (receipts.size() < CHECKOUTS) {
                // Each checkout starts while the last service is turning others away.
                long rejected = bottleneck.stats().rejected();
                eventually(() -> assertThat(bottleneck.stats().rejected()).isGreaterThan(rejected));
                receipts.add(get(customers, "/checkout"));
            }
        } finally {
            flooding.set(false);
            browsers.forEach(CompletableFuture::join);
        }
        return receipts;
    }

    /** The body, or else the status. */
    private static String get(RestClient client, String path) {
        return client.get()
                .uri(path)
                .exchange((request, response) -> response.getStatusCode().isError()
                        ? response.getStatusCode().toString()
                        : response.bodyTo(String.class));
    }
}
