package io.github.concurrencylimiter.spring.client;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** One limiter, with a limit of 1, on a method and on the client that it calls. */
class MethodAndClientTest extends ConfiguredClients {

    private final ApplicationContextRunner shared =
            runner.withPropertyValues(LIMITER + "max-concurrent=1").withBean(Service.class);

    @ConcurrencyLimited("partner")
    static class Service {
        public String blocking(Supplier<String> work) {
            return work.get();
        }

        public ClientHttpResponse open(Supplier<ClientHttpResponse> work) {
            return work.get();
        }

        public Mono<String> reactive(Supplier<Mono<String>> work) {
            return work.get();
        }

        public CompletableFuture<String> future(Supplier<Mono<String>> work) {
            return work.get().toFuture();
        }
    }

    private Mono<String> body(WebClient client, String path) {
        return client.get().uri(partner.url(path)).retrieve().bodyToMono(String.class);
    }

    @ParameterizedTest
    @EnumSource(names = {"REST_CLIENT", "WEB_CLIENT"})
    void blockingMethodSharesItsPermitWithTheClient(Kind kind) {
        shared.run(context -> {
            assertThat(context.getBean(Service.class)
                            .blocking(() -> kind.in(context).apply(partner.url("/api/ok"))))
                    .isEqualTo(Partner.BODY);
            assertThat(limiter(context).stats().admitted()).isOne();
            assertIdle(context);
        });
    }

    @Test
    void chainedAndRetriedRequestsShareThePermitOfAnyKindOfMethod() {
        shared.run(context -> {
            Service service = context.getBean(Service.class);
            WebClient client = Kind.webClients(context).build();
            Supplier<Mono<String>> chain = () -> body(client, "/api/ok")
                    .flatMap(first -> body(client, "/api/500").retryWhen(Retry.fixedDelay(1, Duration.ofMillis(1))))
                    .onErrorResume(failure -> body(client, "/api/empty"))
                    .switchIfEmpty(Mono.defer(() -> body(client, "/api/ok")));

            assertThat(service.blocking(() -> chain.get().block())).isEqualTo(Partner.BODY);
            assertThat(service.reactive(chain).block()).isEqualTo(Partner.BODY);
            assertThat(service.future(chain).join()).isEqualTo(Partner.BODY);

            assertThat(partner.requests()).isEqualTo(15);
            assertThat(limiter(context).stats().rejected()).isZero();
            assertIdle(context);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"REST_CLIENT", "WEB_CLIENT"})
    void requestOnAMethodsPermitCountsInItsHostsShare(Kind kind) {
        shared.withPropertyValues(
                        LIMITER + "max-concurrent=3", LIMITER + "max-concurrent-per-key=1", ENTRY + "per-host=true")
                .run(context -> {
                    try (Permit taken = limiter(context).forKey("127.0.0.1").acquire()) {
                        assertThatThrownBy(() -> context.getBean(Service.class)
                                        .blocking(() -> kind.in(context).apply(partner.url("/api/ok"))))
                                .isInstanceOfSatisfying(
                                        CallRejectedException.class,
                                        rejected -> assertThat(
                                                        rejected.rejection().reason())
                                                .isEqualTo(Reason.KEY_FULL));
                    }
                    assertIdle(context);
                });
    }

    @ParameterizedTest
    @EnumSource(names = {"REST_CLIENT", "WEB_CLIENT"})
    void requestOnATenantsPermitWaitsForItsHostsShare(Kind kind) {
        shared.withPropertyValues(
                        LIMITER + "max-concurrent=2",
                        LIMITER + "max-concurrent-per-key=1",
                        LIMITER + "queue-size=1",
                        LIMITER + "queue-timeout=1h",
                        ENTRY + "per-host=true")
                .run(context -> {
                    Service service = context.getBean(Service.class);
                    UnaryOperator<String> client = kind.in(context);
                    CallContext acme = CallContext.empty().withTenant("acme");
                    CompletableFuture<String> body;
                    try (Permit taken = limiter(context).forKey("127.0.0.1").acquire()) {
                        body = inBackground(
                                url -> acme.call(() -> service.blocking(() -> client.apply(url))),
                                partner.url("/api/ok"));
                        eventually(() ->
                                assertThat(limiter(context).stats().waiting()).isOne());
                        assertThat(partner.requests()).isZero();
                    }

                    assertThat(body.join()).isEqualTo(Partner.BODY);
                    assertThat(limiter(context).stats().admitted()).isEqualTo(2);
                    assertIdle(context);
                });
    }

    @ParameterizedTest
    @EnumSource(names = {"REST_CLIENT", "WEB_CLIENT"})
    void refusalsThatAMethodSwallowsLowerAnAdaptiveLimit(Kind kind) {
        shared.withPropertyValues(LIMITER + "max-concurrent=8", LIMITER + "adaptive=true")
                .run(context -> {
                    UnaryOperator<String> client = kind.in(context);
                    int atFirst = limiter(context).stats().limit();
                    Supplier<String> refused = () -> {
                        assertThatThrownBy(() -> client.apply(partner.url("/api/429")))
                                .hasMessageContaining("429");
                        return "unknown";
                    };

                    for (int call = 0; call < 10; call++) {
                        context.getBean(Service.class).blocking(refused);
                    }

                    assertThat(limiter(context).stats().limit()).isLessThan(atFirst);
                    assertIdle(context);
                });
    }

    @Test
    void responseThatCallersShareLendsNoneThePermitOfAReactiveMethod() {
        shared.run(context -> {
            WebClient client = Kind.webClients(context).build();
            Mono<String> token = body(client, "/api/silent").cache();
            CompletableFuture<String> first = context.getBean(Service.class)
                    .reactive(() -> token.then(Mono.never()))
                    .toFuture();
            CompletableFuture<String> other =
                    token.flatMap(fetched -> body(client, "/api/ok")).toFuture();

            partner.release();

            assertThatThrownBy(other::join).hasCauseInstanceOf(CallRejectedException.class);
            first.cancel(false);
            assertIdle(context);
        });
    }

    @Test
    void responseThatOutlivesItsMethodKeepsThePermit() {
        shared.run(context -> {
            try (ClientHttpResponse response = context.getBean(Service.class)
                    .open(() -> Kind.restClients(context)
                            .build()
                            .get()
                            .uri(partner.url("/api/ok"))
                            .exchange((request, open) -> open, false))) {
                assertThat(limiter(context).stats().running()).isOne();
            }
            assertIdle(context);
        });
    }
}
