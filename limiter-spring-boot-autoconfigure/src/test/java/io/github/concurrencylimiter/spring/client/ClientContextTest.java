package io.github.concurrencylimiter.spring.client;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Headers;
import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallContextHeaders;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection.Reason;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

/** What a request inherits from the call context, and what it passes on. */
class ClientContextTest extends ConfiguredClients {

    private static final String SECOND = "concurrency-limiter.clients[1].";

    private static CallContext checkout() {
        return CallContext.empty()
                .withPriority(Priority.HIGH)
                .withTenant("a b\r\n/ü")
                .withTimeout(Duration.ofHours(1));
    }

    private Headers received() {
        return partner.headers().get(partner.requests() - 1);
    }

    private void assertReceivedCheckout() {
        assertThat(received().get("Limiter-Priority")).containsExactly("high");
        assertThat(received().get("Limiter-Tenant")).containsExactly("a%20b%0D%0A%2F%C3%BC");
        assertThat(Long.parseLong(received().getFirst("Limiter-Timeout"))).isBetween(3_000_000L, 3_600_000L);
    }

    @ParameterizedTest
    @EnumSource(names = {"REST_CLIENT", "REST_TEMPLATE", "WEB_CLIENT"})
    void onlyAnEntryThatPropagatesSendsTheContext(Kind kind) {
        runner.withPropertyValues(SECOND + "url=" + partner.url("/ours/**"), SECOND + "propagate=true")
                .run(context -> {
                    UnaryOperator<String> client = kind.in(context);

                    checkout().call(() -> client.apply(partner.url("/ours/ok")));
                    assertReceivedCheckout();

                    for (String path : new String[] {"/api/ok", "/other/ok"}) {
                        checkout().call(() -> client.apply(partner.url(path)));
                        assertThat(CallContextHeaders.NAMES).noneMatch(received()::containsKey);
                    }
                });
    }

    @ParameterizedTest
    @EnumSource(names = {"REST_CLIENT", "WEB_CLIENT"})
    void requestThatWaitedSendsItsContextWithTheTimeThatIsLeftThen(Kind kind) {
        runner.withPropertyValues(ENTRY + "propagate=true", LIMITER + "max-concurrent=1", LIMITER + "queue-size=1")
                .run(context -> {
                    CallContext checkout = checkout();
                    CompletableFuture<String> body;
                    long leftAtGrant;
                    try (Permit taken = limiter(context).acquire()) {
                        body = inBackground(
                                url -> checkout.call(() -> kind.in(context).apply(url)), partner.url("/api/ok"));
                        eventually(() ->
                                assertThat(limiter(context).stats().waiting()).isOne());
                        Duration whenQueued = checkout.timeLeft().orElseThrow();
                        eventually(() ->
                                assertThat(checkout.timeLeft().orElseThrow()).isLessThan(whenQueued.minusMillis(5)));
                        leftAtGrant = checkout.timeLeft().orElseThrow().toMillis();
                    }
                    body.join();

                    assertReceivedCheckout();
                    assertThat(Long.parseLong(received().getFirst("Limiter-Timeout")))
                            .isLessThanOrEqualTo(leftAtGrant);
                    assertIdle(context);
                });
    }

    @Test
    void webClientTakesTheContextFromReactors() {
        runner.withPropertyValues(ENTRY + "propagate=true").run(context -> {
            WebClient client = Kind.webClients(context).build();
            Mono<String> body =
                    client.get().uri(partner.url("/api/ok")).retrieve().bodyToMono(String.class);

            body.then(body)
                    .contextWrite(subscriber -> subscriber.put(CallContext.class, checkout()))
                    .block();

            assertThat(partner.requests()).isEqualTo(2);
            assertReceivedCheckout();
        });
    }

    @Test
    void chainThatAThreadWaitsForCapturesItsContext() {
        runner.withPropertyValues(ENTRY + "propagate=true").run(context -> {
            WebClient client = Kind.webClients(context).build();
            Mono<String> body = Mono.defer(
                    () -> client.get().uri(partner.url("/api/ok")).retrieve().bodyToMono(String.class));

            checkout().call(() -> body.then(body).contextCapture().block());

            assertThat(partner.requests()).isEqualTo(2);
            assertReceivedCheckout();
        });
    }

    @Test
    void responseThatCallersShareGivesNoneTheContextOfAnother() {
        runner.withPropertyValues(ENTRY + "propagate=true").run(context -> {
            WebClient client = Kind.webClients(context).build();
            Function<String, Mono<String>> get =
                    path -> client.get().uri(partner.url(path)).retrieve().bodyToMono(String.class);
            Mono<String> token = get.apply("/api/silent").cache();

            CompletableFuture<String> first = checkout().call(token::toFuture);
            CompletableFuture<String> other =
                    token.flatMap(fetched -> get.apply("/api/ok")).toFuture();
            partner.release();

            assertThat(first.join()).isEqualTo(other.join());
            assertThat(received().get("Limiter-Tenant")).isNull();
            assertIdle(context);
        });
    }

    @Test
    void headersThatWereCopiedFromACallerAreReplacedAndTheEntrysPriorityWins() {
        runner.withPropertyValues(ENTRY + "propagate=true", ENTRY + "priority=low")
                .run(context -> {
                    assertThat(Kind.of(Kind.restClients(context)
                                            .defaultHeader("limiter-priority", "high")
                                            .defaultHeader("limiter-tenant", "other")
                                            .build())
                                    .apply(partner.url("/api/ok")))
                            .isEqualTo(Partner.BODY);
                    assertThat(Kind.of(Kind.webClients(context)
                                            .defaultHeader("limiter-priority", "high")
                                            .defaultHeader("limiter-tenant", "other")
                                            .build())
                                    .apply(partner.url("/api/ok")))
                            .isEqualTo(Partner.BODY);

                    assertThat(partner.headers()).hasSize(2).allSatisfy(headers -> {
                        assertThat(headers.get("Limiter-Priority")).containsExactly("low");
                        assertThat(headers.get("Limiter-Tenant")).isNull();
                    });
                });
    }

    @ParameterizedTest
    @EnumSource(names = {"REST_CLIENT", "WEB_CLIENT"})
    void requestInheritsPriorityTenantAndDeadline(Kind kind) {
        runner.withPropertyValues(
                        LIMITER + "reserved-for-high=1",
                        LIMITER + "max-concurrent-per-key=1",
                        LIMITER + "queue-size=1",
                        LIMITER + "queue-timeout=1h")
                .run(context -> {
                    Supplier<String> request = () -> kind.in(context).apply(partner.url("/api/ok"));
                    CallContext hasty = CallContext.empty().withTimeout(Duration.ofMillis(20));
                    try (Permit taken = limiter(context).forKey("busy").acquire()) {
                        assertThatThrownBy(() -> hasty.call(request::get)).isInstanceOf(CallRejectedException.class);

                        hasty.withPriority(Priority.HIGH).call(request::get);

                        assertThatThrownBy(() -> hasty.withPriority(Priority.HIGH)
                                        .withTenant("busy")
                                        .call(request::get))
                                .isInstanceOfSatisfying(
                                        CallRejectedException.class,
                                        rejected -> assertThat(
                                                        rejected.rejection().reason())
                                                .isEqualTo(Reason.KEY_FULL));
                    }

                    assertThat(partner.requests()).isOne();
                    assertIdle(context);
                });
    }

    @Test
    void entryThatNeitherLimitsNorPropagatesStopsTheStart() {
        runner.withPropertyValues(SECOND + "url=https://stock.example")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContaining("concurrency-limiter.clients[1] has no limiter"));
    }
}
