package io.github.concurrencylimiter.spring.web;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Holder;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.client.LimiterExchangeFilter;
import io.github.concurrencylimiter.spring.client.LimiterRequestInterceptor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

/** The priority, key and longest wait of a route, on every server. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(60)
abstract class RouteOptionsContract {

    private static final String LIMITERS = """
            site.max-concurrent=5
            site.queue-size=10
            site.queue-timeout=2m
            site.reserved-for-high=1
            site.track-holders=true
            shares.max-concurrent=20
            shares.max-concurrent-per-key=2
            shares.queue-size=1
            shares.queue-timeout=2m
            turns.max-concurrent=1
            turns.queue-size=4
            turns.queue-timeout=2m
            turns.queue-order=round-robin
            """;

    private static final List<String> ROUTES = List.of(
            "path=/checkout/** limiter=site priority=high",
            "path=/hasty/** limiter=site max-wait=20ms",
            "path=/shares/** limiter=shares key=header:X-Tenant",
            "path=/turns/** limiter=turns key=header:X-Tenant",
            "path=/by-header/** limiter=tenants key=header:X-Tenant",
            "path=/{tenant:tenant-.*}/** limiter=tenants key=path:tenant",
            "path=/by-principal/** limiter=tenants key=principal",
            "path=/by-address/** limiter=tenants key=client-address",
            "path=/** limiter=site priority=low");

    private Server server;
    private Shop shop;

    /** Starts a server on which the header {@code X-User} names the principal. */
    abstract Server start(String... settings);

    @BeforeAll
    void startServer() {
        server = start(Server.settings(LIMITERS, ROUTES, "server.forward-headers-strategy=framework"));
        shop = server.bean(Shop.class);
    }

    @AfterAll
    void stopServer() {
        server.close();
    }

    @AfterEach
    void nothingLeaked() {
        shop.held.clear();
        server.assertNothingLeaked();
    }

    private List<Client> open(int count, String path, String... headers) throws IOException {
        List<Client> clients = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            clients.add(server.open("GET", path, headers));
        }
        return clients;
    }

    private static List<Integer> statusesOf(List<Client> clients) throws IOException {
        List<Integer> statuses = new ArrayList<>();
        for (Client client : clients) {
            try (client) {
                statuses.add(client.answer().status());
            }
        }
        return statuses;
    }

    private void answerHeld(int count) {
        IntStream.range(0, count).forEach(each -> shop.answerOneHeld());
    }

    @Test
    void everyCheckoutGetsThroughWhileBrowsingFillsTheLimitAndTheQueue() throws IOException {
        List<Client> browsers = open(14, "/browse/hold");
        server.awaitCounts("site", 4, 10);

        for (int i = 0; i < 20; i++) {
            assertThat(server.get("/browse/ok").status()).isEqualTo(503);
            assertThat(server.get("/checkout/ok").status()).isEqualTo(200);
            // A client can have its answer just before the permit is back.
            server.awaitCounts("site", 4, 10);
        }

        assertThat(server.limiter("site").stats().rejected(Priority.HIGH)).isZero();
        answerHeld(14);
        assertThat(statusesOf(browsers)).containsOnly(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/checkout/../browse/ok", "/browse/../checkout/ok", "/checkout/%2e%2e/browse/ok"})
    void oddPathGetsTheLowerOfItsPrioritiesAndOnePermit(String path) throws IOException {
        ConcurrencyLimiter site = server.limiter("site");
        List<Permit> taken = IntStream.range(0, 4).mapToObj(i -> site.acquire()).toList();
        long admitted = site.stats().admitted();

        List<Client> odd = open(1, path);
        server.awaitCounts("site", 4, 1);
        taken.forEach(Permit::close);

        assertThat(statusesOf(odd)).doesNotContain(503);
        assertThat(site.stats().admitted()).isEqualTo(admitted + 1);
    }

    @Test
    void routeWaitsNoLongerThanItsOwnLongestWait() throws IOException {
        List<Client> browsers = open(4, "/browse/hold");
        server.awaitCounts("site", 4, 0);

        assertThat(server.get("/hasty/ok").status()).isEqualTo(503);

        assertThat(server.limiter("site").stats().rejected(Rejection.Reason.TIMEOUT))
                .isOne();
        answerHeld(4);
        assertThat(statusesOf(browsers)).containsOnly(200);
    }

    @Test
    void holderHasTheRoutesPatternAsItsOrigin() throws IOException {
        List<Client> buyer = open(1, "/checkout/hold?card=secret");
        eventually(() ->
                assertThat(server.limiter("site").holders()).map(Holder::origin).containsExactly("/checkout/**"));

        answerHeld(1);
        assertThat(statusesOf(buyer)).containsExactly(200);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /by-header | X-Tenant: acme | acme | /by-header | X-Tenant: other
            /by-header | Accept: */* | '' | /by-header | X-Tenant: other
            /tenant-%61 | Accept: */* | tenant-a | /tenant-b | Accept: */*
            /by-principal | X-User: ann | ann | /by-principal | X-User: bob
            /by-principal | Accept: */* | '' | /by-principal | X-User: bob
            /by-address | Accept: */* | 127.0.0.1 | /by-address | X-Forwarded-For: 127.0.0.2
            /by-address | X-Forwarded-For: 127.0.0.2 | 127.0.0.2 | /by-address | X-Forwarded-For: 127.0.0.3
            """)
    void keyOverItsShareGets429AndAnotherKeyIsServed(
            String path, String header, String key, String otherPath, String otherHeader) throws IOException {
        Queue<Object> keys = server.bean(Tenants.class).keys;
        keys.clear();
        List<Client> first = open(1, path + "/hold", header);
        server.awaitCounts("tenants", 1, 0);

        assertThat(server.get(path + "/ok", header).status()).isEqualTo(429);
        assertThat(keys).containsOnly(key);
        assertThat(server.get(otherPath + "/ok", otherHeader).status()).isEqualTo(200);

        answerHeld(1);
        assertThat(statusesOf(first)).containsExactly(200);
    }

    @Test
    void keyOverItsShareGets429WhenAnotherKeyHasFilledTheQueue() throws IOException {
        List<Client> clients = open(2, "/shares/hold", "X-Tenant: acme");
        clients.addAll(open(3, "/shares/hold", "X-Tenant: other"));
        server.awaitCounts("shares", 4, 1);

        assertThat(server.get("/shares/ok", "X-Tenant: acme").status()).isEqualTo(429);

        answerHeld(5);
        assertThat(statusesOf(clients)).containsOnly(200);
    }

    @Test
    void longValuesGiveShortKeysThatStillDiffer() throws IOException {
        Queue<Object> keys = server.bean(Tenants.class).keys;
        keys.clear();
        String header = "X-Tenant: " + "x".repeat(7_000);

        for (String end : List.of("a", "b", "a")) {
            assertThat(server.get("/by-header/ok", header + end).status()).isEqualTo(200);
            server.awaitCounts("tenants", 0, 0);
        }

        assertThat(keys.stream().distinct())
                .hasSize(2)
                .allSatisfy(key -> assertThat((String) key).hasSize(64));
    }

    @Test
    void quietTenantTakesAPlaceInTheQueueFromANoisyOne() throws IOException {
        List<Client> noisy;
        List<Client> quiet;
        try (Permit running = server.limiter("turns").acquire()) {
            noisy = open(4, "/turns/ok", "X-Tenant: noisy");
            server.awaitCounts("turns", 1, 4);
            quiet = open(1, "/turns/ok", "X-Tenant: quiet");
            eventually(
                    () -> assertThat(server.limiter("turns").stats().rejected()).isOne());
        }

        assertThat(statusesOf(quiet)).containsExactly(200);
        assertThat(statusesOf(noisy)).containsExactlyInAnyOrder(200, 200, 200, 503);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/outbound/blocking", "/outbound/reactive"})
    void hostOverItsShareIs503ForOurOwnCaller(String path) throws IOException {
        try (Permit taken = Tenants.HOOKS.forKey("host").acquire()) {
            Client.Answer answer = server.get(path);

            assertThat(answer.status()).isEqualTo(503);
            assertThat(answer.body()).isEqualTo(EdgeContract.BUSY);
        }
    }

    @RestController
    static class Tenants {

        static final ConcurrencyLimiter HOOKS = ConcurrencyLimiter.builder("hooks")
                .maxConcurrent(5)
                .maxConcurrentPerKey(1)
                .build();

        final Queue<Object> keys = new ConcurrentLinkedQueue<>();

        @Bean
        ConcurrencyLimiter tenantsLimiter() {
            return ConcurrencyLimiter.builder("tenants")
                    .maxConcurrent(10)
                    .maxConcurrentPerKey(1)
                    .keyShare(key -> keys.add(key) ? 1 : null)
                    .build();
        }

        @GetMapping("/outbound/blocking")
        String blocking() {
            return RestClient.builder()
                    .requestInterceptor(new LimiterRequestInterceptor(HOOKS.forKey("host")))
                    .requestInterceptor((request, body, execution) -> {
                        throw new IllegalStateException("A rejected request was sent");
                    })
                    .build()
                    .get()
                    .uri("/hook")
                    .retrieve()
                    .body(String.class);
        }

        @GetMapping("/outbound/reactive")
        Mono<String> reactive() {
            return WebClient.builder()
                    .filter(new LimiterExchangeFilter(HOOKS.forKey("host")))
                    .exchangeFunction(request -> Mono.error(new IllegalStateException("A rejected request was sent")))
                    .build()
                    .get()
                    .uri("/hook")
                    .retrieve()
                    .bodyToMono(String.class);
        }
    }
}
