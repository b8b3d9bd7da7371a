package io.github.concurrencylimiter.spring.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Import;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** The context that a route makes, and the permit that it lends, on every server. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
abstract class RouteContextContract {

    private static final String LIMITERS = """
            site.max-concurrent=100
            closed.max-concurrent=0
            one.max-concurrent=1
            one.queue-size=100
            one.queue-timeout=30s
            db.max-concurrent=3
            db.reserved-for-high=1
            db.max-concurrent-per-key=2
            slow.max-concurrent=0
            slow.queue-size=5
            slow.queue-timeout=10m
            """;

    private static final List<String> ROUTES = List.of(
            "path=/checkout/** limiter=site priority=high key=header:X-Tenant deadline=1h",
            "path=/browse/** limiter=site priority=low",
            "path=/inherits/** limiter=site",
            "path=/hasty/** limiter=site deadline=50ms",
            "path=/hasty-route/** limiter=slow deadline=50ms",
            "path=/internal/** limiter=site priority=low key=header:X-Tenant deadline=1h trust-caller=true",
            "path=/internal-db/** limiter=db priority=low trust-caller=true",
            "path=/one/** limiter=one priority=high",
            "path=/exempt/** exempt=true",
            "path=/marked/** exempt=true priority=high trust-caller=true",
            "path=/** limiter=closed");

    /** What the application's first filter found on its thread, other than an empty scope. */
    static final Queue<String> LEFT_ON_THREADS = new ConcurrentLinkedQueue<>();

    Server server;

    /** Starts a server with the {@link Controller}, whose first filter uses {@link #contextOfPlan}. */
    abstract Server start(String... settings);

    static CallContext contextOfPlan(String plan) {
        if (!CallScope.current().toString().equals(CallScope.empty().toString())) {
            LEFT_ON_THREADS.add(CallScope.current().toString());
        }
        return plan == null
                ? CallContext.empty()
                : CallContext.empty()
                        .withPriority(Priority.HIGH)
                        .withTenant(plan)
                        .withTimeout(Duration.ofMinutes(30));
    }

    @BeforeAll
    void startServer() {
        server = start(Server.settings(LIMITERS, ROUTES, "server.tomcat.threads.max=60"));
    }

    @AfterAll
    void stopServer() {
        server.close();
    }

    @AfterEach
    void nothingLeaked() {
        server.assertNothingLeaked();
        assertThat(LEFT_ON_THREADS).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /checkout | X-Tenant: acme | HIGH acme 60
            /checkout | Accept: */* | HIGH  60
            /browse | X-Tenant: acme | LOW none none
            /inherits | Accept: */* | NORMAL none none
            /inherits | X-Plan: gold | HIGH gold 30
            /browse | X-Plan: gold | LOW gold 30
            /checkout | X-Plan: gold;X-Tenant: acme | HIGH acme 30
            /marked | Accept: */* | HIGH none none
            /exempt | X-Plan: gold | HIGH gold 30
            /browse | Limiter-Priority: high;Limiter-Tenant: acme;Limiter-Timeout: 0 | LOW none none
            /internal | X-Tenant: own | LOW own 60
            /internal | X-Tenant: own;Limiter-Priority: high;Limiter-Tenant: a%20b;Limiter-Timeout: 600000 | HIGH a b 10
            /internal | X-Tenant: own;Limiter-Timeout: 7200000 | LOW own 60
            /internal | X-Tenant: own;Limiter-Priority: top;Limiter-Tenant: %zz;Limiter-Timeout: soon | LOW own 60
            /marked | Limiter-Priority: low | LOW none none
            """)
    void controllerSeesPriorityTenantAndMinutesLeft(String path, String headers, String context) throws IOException {
        assertThat(server.get(path + "/context", headers.split(";")).body()).isEqualTo(context);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            body | text/plain | text
            form | application/x-www-form-urlencoded | name=ann
            form | multipart/form-data; boundary=b | --b~Content-Disposition: form-data; name="name"~~ann~--b--~
            """)
    void controllerThatWaitsForItsBodySeesTheContextAndBorrows(String path, String type, String lines)
            throws IOException {
        String body = lines.replace("~", "\r\n");
        try (Client client =
                server.open("POST", "/one/" + path, "Content-Type: " + type, "Content-Length: " + body.length())) {
            server.awaitCounts("one", 1, 0);

            client.send(body);

            assertThat(client.answer().body()).isEqualTo("HIGH none none");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"blocking", "future", "mono"})
    void everyCheckoutGetsThroughAnInnerLimiterThatBrowsingFills(String kind) throws IOException {
        try (Permit first = server.limiter("db").acquire();
                Permit second = server.limiter("db").acquire()) {
            for (int i = 0; i < 100; i++) {
                assertThat(server.get("/checkout/db/" + kind).status()).isEqualTo(200);
            }
            assertThat(server.get("/browse/db/" + kind).status()).isEqualTo(503);
        }
    }

    @Test
    void routesKeyCountsInTheShareOfAnInnerLimiter() throws IOException {
        try (Permit first = server.limiter("db").forKey("acme").acquire();
                Permit second = server.limiter("db").forKey("acme").acquire()) {
            assertThat(server.get("/checkout/db/blocking", "X-Tenant: acme").status())
                    .isEqualTo(429);
            assertThat(server.get("/checkout/db/blocking", "X-Tenant: other").status())
                    .isEqualTo(200);
        }
    }

    @Test
    void trustedPriorityCountsAtTheRoutesOwnLimiterButNotOnAnOddPath() throws IOException {
        try (Permit first = server.limiter("db").acquire();
                Permit second = server.limiter("db").acquire()) {
            assertThat(server.get("/internal-db/context").status()).isEqualTo(503);
            assertThat(server.get("/internal-db/../browse/context", "Limiter-Priority: high")
                            .status())
                    .isEqualTo(503);
            assertThat(server.get("/internal-db/context", "Limiter-Priority: high")
                            .status())
                    .isEqualTo(200);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/hasty/slow", "/hasty-route/context"})
    void nothingWaitsPastTheDeadline(String path) throws IOException {
        assertThat(server.get(path).status()).isEqualTo(503);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/internal", "/marked"})
    void requestThatArrivesWithNoTimeLeftRunsNothing(String path) throws IOException {
        long admitted = server.limiter("site").stats().admitted();

        assertThat(server.get(path + "/context", "Limiter-Timeout: 0").body()).isEqualTo(EdgeContract.BUSY);

        assertThat(server.limiter("site").stats().admitted()).isEqualTo(admitted);
    }

    @Test
    void exemptRouteIsNoWayPastAnother() throws IOException {
        assertThat(server.get("/exempt/context").status()).isEqualTo(200);
        assertThat(server.get("/other/context").status()).isEqualTo(503);
        assertThat(server.get("/exempt/../other/context").status()).isEqualTo(503);
    }

    @ParameterizedTest
    @ValueSource(strings = {"blocking", "future", "mono", "registry"})
    void controllerBorrowsItsRoutesPermit(String kind) throws IOException {
        long admitted = server.limiter("one").stats().admitted();

        assertThat(server.get("/one/one/" + kind).body()).contains("HIGH");

        assertThat(server.limiter("one").stats().admitted()).isEqualTo(admitted + 1);
    }

    @Test
    @Tag("slow")
    void stormOfWaitersWhoBorrowOrLeaveLosesNoPermitAndLeavesNoContext() throws IOException {
        List<String> kinds = List.of("blocking", "future", "mono", "registry");
        for (int wave = 0; wave < 5; wave++) {
            List<Client> clients = new ArrayList<>();
            try (Permit running = server.limiter("one").acquire()) {
                for (int i = 0; i < 40; i++) {
                    clients.add(server.open("GET", "/one/one/" + kinds.get(i % kinds.size()), "X-Plan: plan" + i));
                }
                server.awaitCounts("one", 1, 40);
            }
            EdgeContract.hangUp(clients.subList(0, 15));
            for (int i = 15; i < 40; i++) {
                try (Client client = clients.get(i)) {
                    assertThat(client.answer().body()).contains("HIGH plan" + i + " ");
                }
            }
            server.awaitCounts("one", 0, 0);
        }
    }

    static String describe(CallContext context) {
        return context.priority() + " " + context.tenant().orElse("none") + " "
                + context.timeLeft()
                        .map(left -> Long.toString(left.plusSeconds(50).toMinutes()))
                        .orElse("none");
    }

    static String describe() {
        return describe(CallContext.current());
    }

    record Form(String name) {}

    static class Calls {

        public String blocking() {
            return describe();
        }

        public CompletableFuture<String> future() {
            return CompletableFuture.completedFuture(describe());
        }

        public Mono<String> mono() {
            return Mono.deferContextual(context -> Mono.just(describe(context.get(CallContext.class))));
        }
    }

    static class Db extends Calls {

        @Override
        @ConcurrencyLimited("db")
        public String blocking() {
            return super.blocking();
        }

        @Override
        @ConcurrencyLimited("db")
        public CompletableFuture<String> future() {
            return super.future();
        }

        @Override
        @ConcurrencyLimited("db")
        public Mono<String> mono() {
            return super.mono();
        }
    }

    static class One extends Calls {

        @Override
        @ConcurrencyLimited("one")
        public String blocking() {
            return super.blocking();
        }

        @Override
        @ConcurrencyLimited("one")
        public CompletableFuture<String> future() {
            return super.future();
        }

        @Override
        @ConcurrencyLimited("one")
        public Mono<String> mono() {
            return super.mono();
        }
    }

    @RestController
    @Import({Db.class, One.class})
    record Controller(Db db, One one, LimiterRegistry registry) {

        @GetMapping("/*/context")
        String context() {
            return describe();
        }

        @PostMapping("/one/body")
        String body(@RequestBody String body) {
            return one.blocking();
        }

        @PostMapping("/one/form")
        String form(@ModelAttribute Form form) {
            return one.blocking();
        }

        @GetMapping("/*/slow")
        CompletableFuture<String> slow() {
            return registry.get("slow").callAsync(() -> CompletableFuture.completedFuture("served"));
        }

        @GetMapping("/one/one/registry")
        String viaRegistry() {
            return registry.get("one").call(RouteContextContract::describe);
        }

        @GetMapping("/*/{limiter}/blocking")
        String blocking(@PathVariable String limiter) {
            return calls(limiter).blocking();
        }

        @GetMapping("/*/{limiter}/future")
        CompletableFuture<String> future(@PathVariable String limiter) {
            return calls(limiter).future();
        }

        @GetMapping("/*/{limiter}/mono")
        Mono<String> mono(@PathVariable String limiter) {
            return calls(limiter).mono();
        }

        private Calls calls(String limiter) {
            return limiter.equals("db") ? db : one;
        }
    }
}
