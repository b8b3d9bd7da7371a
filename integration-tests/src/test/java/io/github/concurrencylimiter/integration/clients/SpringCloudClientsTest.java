package io.github.concurrencylimiter.integration.clients;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import feign.Response;
import feign.Retryer;
import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.integration.Application;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.cloud.client.loadbalancer.LoadBalanced;
import org.springframework.cloud.openfeign.EnableFeignClients;
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;

/** Load-balanced and Feign clients. The service {@code stock} has one instance, and a limit of 2. */
@Tag("slow")
@Timeout(120)
@SuppressWarnings("removal") // RestTemplate.
class SpringCloudClientsTest {

    private static final String URL = "http://stock/items";

    private static Stock stock;
    private static Application application;

    interface StockApi {
        @GetMapping("/items")
        String items();

        @GetMapping("/items")
        Response open();

        @PostMapping("/items")
        String add(@RequestBody String item);

        @GetMapping("/busy")
        String busy();
    }

    @FeignClient("stock")
    interface ByName extends StockApi {}

    @FeignClient(name = "direct", url = "${direct.url}")
    interface ByUrl extends StockApi {}

    @EnableFeignClients(clients = {ByName.class, ByUrl.class})
    static class Clients {
        @Bean
        @LoadBalanced
        RestClient.Builder restClients() {
            return RestClient.builder().requestFactory(new JdkClientHttpRequestFactory());
        }

        @Bean
        @LoadBalanced
        org.springframework.web.client.RestTemplate template() {
            return new org.springframework.web.client.RestTemplate();
        }

        @Bean
        @LoadBalanced
        WebClient.Builder webClients() {
            return WebClient.builder();
        }

        @Bean
        @SuppressWarnings("deprecation") // What replaces it is not in the Feign of Boot 3.
        Retryer retryer() {
            return new Retryer.Default(1, 1, 3);
        }
    }

    enum Kind {
        REST_CLIENT,
        REST_TEMPLATE,
        WEB_CLIENT,
        FEIGN_BY_NAME,
        FEIGN_BY_URL;

        Supplier<String> client() {
            return switch (this) {
                case REST_CLIENT -> {
                    RestClient client = application
                            .context()
                            .getBean("restClients", RestClient.Builder.class)
                            .build();
                    yield () -> client.get().uri(URL).retrieve().body(String.class);
                }
                case REST_TEMPLATE ->
                    () -> application
                            .bean(org.springframework.web.client.RestTemplate.class)
                            .getForObject(URL, String.class);
                case WEB_CLIENT -> {
                    WebClient client = application
                            .context()
                            .getBean("webClients", WebClient.Builder.class)
                            .build();
                    yield () -> client.get()
                            .uri(URL)
                            .retrieve()
                            .bodyToMono(String.class)
                            .block();
                }
                case FEIGN_BY_NAME -> application.bean(ByName.class)::items;
                case FEIGN_BY_URL -> application.bean(ByUrl.class)::items;
            };
        }
    }

    @BeforeAll
    static void start() {
        stock = new Stock();
        String direct = stock.url().replace("127.0.0.1", "localhost");
        application = Application.start("""
                test.uses=cloud
                spring.cloud.discovery.client.simple.instances.stock[0].uri=%s
                direct.url=%s
                concurrency-limiter.instances.stock.max-concurrent=2
                concurrency-limiter.instances.stock.queue-size=10
                concurrency-limiter.clients[0].url=http://stock/**
                concurrency-limiter.clients[0].limiter=stock
                concurrency-limiter.clients[0].propagate=true
                concurrency-limiter.clients[1].url=%<s
                concurrency-limiter.clients[1].limiter=stock
                concurrency-limiter.clients[1].propagate=true
                """.formatted(stock.url(), direct), Clients.class);
    }

    @AfterAll
    static void stop() {
        application.close();
        stock.close();
    }

    private static ConcurrencyLimiter limiter() {
        return application.limiter("stock");
    }

    @BeforeEach
    void reset() {
        stock.requests.clear();
        stock.mostInProgress.set(0);
        limiter().setMaxConcurrent(2);
        limiter().setQueueSize(10);
    }

    @AfterEach
    void nothingLeaked() {
        eventually(() -> assertThat(limiter().stats().running()).isZero());
        assertThat(limiter().stats().waiting()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void serviceNeverSeesMoreThanTheLimit(Kind kind) {
        Supplier<String> client = kind.client();
        long before = limiter().stats().admitted();

        List<CompletableFuture<String>> answers = IntStream.range(0, 8)
                .mapToObj(each -> CompletableFuture.supplyAsync(client, task -> new Thread(task).start()))
                .toList();

        assertThat(answers).map(CompletableFuture::join).containsOnly("read 0");
        assertThat(stock.mostInProgress).hasValueLessThanOrEqualTo(2);
        assertThat(limiter().stats().admitted() - before).isEqualTo(8);
    }

    @ParameterizedTest
    @EnumSource
    void rejectedRequestIsNotSent(Kind kind) {
        limiter().setQueueSize(0);
        limiter().setMaxConcurrent(0);

        assertThatThrownBy(kind.client()::get).isInstanceOf(CallRejectedException.class);

        assertThat(stock.requests).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void contextTravels(Kind kind) {
        CallContext.empty().withPriority(Priority.HIGH).withTenant("acme").call(kind.client()::get);

        assertThat(stock.requests).singleElement().satisfies(headers -> {
            assertThat(headers.get("Limiter-Priority")).containsExactly("high");
            assertThat(headers.get("Limiter-Tenant")).containsExactly("acme");
        });
    }

    @Test
    void feignSendsItsBody() {
        assertThat(application.bean(ByName.class).add("twelve bytes")).isEqualTo("read 12");
    }

    @Test
    void everyAttemptOfFeignsRetryerIsCounted() {
        long before = limiter().stats().admitted();

        assertThatThrownBy(application.bean(ByName.class)::busy).hasMessageContaining("429");

        assertThat(stock.requests).hasSize(3);
        assertThat(limiter().stats().admitted() - before).isEqualTo(3);
    }

    @Test
    void openFeignResponseKeepsItsPermitUntilItHasBeenRead() throws IOException {
        try (Response response = application.bean(ByName.class).open()) {
            assertThat(limiter().stats().running()).isOne();
            assertThat(response.body().asInputStream().readAllBytes()).hasSize(6);
            assertThat(limiter().stats().running()).isZero();
        }
    }
}
