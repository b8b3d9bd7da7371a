package io.github.concurrencylimiter.spring.client;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.reactive.function.BodyExtractors;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;
import reactor.test.scheduler.VirtualTimeScheduler;

class ExchangeFilterTest extends ClientContract {

    private final WebClient client = webClient(watched, PATIENT);

    private static WebClient webClient(Limiter limiter, Duration timeout) {
        return WebClient.builder()
                .clientConnector(
                        new ReactorClientHttpConnector(HttpClient.create().responseTimeout(timeout)))
                .filter(new LimiterExchangeFilter(limiter))
                .build();
    }

    @Override
    UnaryOperator<String> client(Limiter limiter, Duration timeout) {
        WebClient made = webClient(limiter, timeout);
        return url -> made.get().uri(url).retrieve().bodyToMono(String.class).block();
    }

    @Override
    void drop(String url) {
        client.get().uri(url).retrieve().toEntityFlux(String.class).block();
    }

    private Mono<String> body(WebClient through, String path) {
        return through.get().uri(partner.url(path)).retrieve().bodyToMono(String.class);
    }

    private Flux<Boolean> chunks(String path) {
        return client.get()
                .uri(partner.url(path))
                .exchangeToFlux(response -> response.body(BodyExtractors.toDataBuffers()))
                .map(DataBufferUtils::release);
    }

    @Test
    void nothingIsTakenBeforeASubscriptionAndEachTakesItsOwn() {
        Mono<String> body = body(client, "/ok");
        assertThat(limiter.stats().admitted()).isZero();

        assertThat(body.repeat(2).collectList().block()).hasSize(3);

        assertThat(limiter.stats().admitted()).isEqualTo(3);
    }

    @Test
    void retryFindsThePermitFree() {
        body(client, "/503").retry(2).onErrorComplete().block();

        assertThat(partner.requests()).isEqualTo(3);
    }

    @Test
    void bodyThatIsNeverReadGivesThePermitBack() {
        client.get().uri(partner.url("/ok")).retrieve().toBodilessEntity().block();
        client.get().uri(partner.url("/ok")).retrieve().bodyToMono(Void.class).block();
        client.get()
                .uri(partner.url("/ok"))
                .exchangeToMono(response -> Mono.just(response.statusCode()))
                .block();

        assertThat(outcomes.closedBy).containsExactly("close", "close", "close");
    }

    @Test
    void bodyThatNobodySubscribesToGivesThePermitBackAfterTenSeconds() {
        VirtualTimeScheduler clock = VirtualTimeScheduler.getOrSet();
        try {
            drop(partner.url("/held"));
            eventually(() -> assertThat(clock.getScheduledTaskCount()).isPositive());

            clock.advanceTimeBy(Duration.ofSeconds(9));
            assertRunning(1);
            eventually(() -> {
                clock.advanceTimeBy(Duration.ofSeconds(1));
                assertRunning(0);
            });
        } finally {
            VirtualTimeScheduler.reset();
        }

        assertThat(outcomes.closedBy).containsExactly("closeAsFailed");
    }

    /** Its permit has gone back. */
    private Flux<String> bodyAfterElevenSeconds() {
        VirtualTimeScheduler clock = VirtualTimeScheduler.getOrSet();
        try {
            Flux<String> body = client.get()
                    .uri(partner.url("/held"))
                    .retrieve()
                    .toEntityFlux(String.class)
                    .block()
                    .getBody();
            eventually(() -> {
                clock.advanceTimeBy(Duration.ofSeconds(11));
                assertRunning(0);
            });
            return body;
        } finally {
            VirtualTimeScheduler.reset();
        }
    }

    @Test
    void bodyThatIsReadLateTakesAPermitAgain() {
        CompletableFuture<String> body = bodyAfterElevenSeconds().last().toFuture();
        assertRunning(1);

        partner.release();

        assertThat(body.join()).isEqualTo(Partner.BODY);
    }

    @Test
    void bodyThatIsReadLateIsRejectedByAFullLimiter() {
        Flux<String> body = bodyAfterElevenSeconds();
        partner.release();

        try (Permit taken = limiter.acquire()) {
            assertThatThrownBy(body::blockLast).hasStackTraceContaining("Limiter 'partner' is full");
        }
    }

    @Test
    void uploadIsNotKeptOnceItsResponseHasBeenRead() {
        VirtualTimeScheduler clock = VirtualTimeScheduler.getOrSet();
        try {
            WeakReference<byte[]> upload = upload(new byte[1000], clock);

            eventually(() -> {
                System.gc();
                assertThat(upload.get() == null).as("collected").isTrue();
            });
        } finally {
            VirtualTimeScheduler.reset();
        }
    }

    private WeakReference<byte[]> upload(byte[] bytes, VirtualTimeScheduler clock) {
        // A pool of connections would itself keep the request that made the pool.
        Flux<String> body = WebClient.builder()
                .clientConnector(new ReactorClientHttpConnector(HttpClient.newConnection()))
                .filter(new LimiterExchangeFilter(limiter))
                .build()
                .post()
                .uri(partner.url("/ok"))
                .bodyValue(bytes)
                .retrieve()
                .toEntityFlux(String.class)
                .block()
                .getBody();
        eventually(() -> assertThat(clock.getScheduledTaskCount()).isPositive());
        body.blockLast();
        return new WeakReference<>(bytes);
    }

    @Test
    void streamKeepsThePermitUntilItIsCancelled() throws InterruptedException {
        CountDownLatch begun = new CountDownLatch(1);
        Disposable stream = chunks("/held").subscribe(chunk -> begun.countDown());
        begun.await();
        assertRunning(1);

        stream.dispose();

        assertThat(outcomes.closedBy).containsExactly("close");
    }

    @Test
    void bodyThatIsSubscribedToLaterKeepsThePermitUntilItEnds() {
        Flux<String> body = client.get()
                .uri(partner.url("/held"))
                .retrieve()
                .toEntityFlux(String.class)
                .block()
                .getBody();
        assertRunning(1);
        partner.release();

        assertThat(body.blockLast()).isEqualTo(Partner.BODY);
        assertThat(outcomes.closedBy).containsExactly("close");
    }

    @Test
    void cancellingBeforeTheAnswerIsNotOverload() {
        Disposable request = body(client, "/silent").subscribe();
        eventually(() -> assertThat(partner.requests()).isOne());

        request.dispose();

        assertThat(outcomes.closedBy).containsExactly("closeAsFailed");
    }

    @Test
    void cancellingBetweenTheHeadersAndTheBodyGivesThePermitBack() throws InterruptedException {
        CountDownLatch answered = new CountDownLatch(1);
        Disposable request = client.get()
                .uri(partner.url("/held"))
                .exchangeToMono(response -> Mono.never().doOnSubscribe(subscription -> answered.countDown()))
                .subscribe();
        answered.await();

        request.dispose();

        assertThat(outcomes.closedBy).containsExactly("closeAsFailed");
    }

    @Test
    void cancellingAWaiterFreesItsPlaceAndSendsNothing() {
        limiter.setQueueSize(1);
        try (Permit taken = limiter.acquire()) {
            Disposable request = body(webClient(limiter, PATIENT), "/ok").subscribe();
            assertThat(limiter.stats().waiting()).isOne();

            request.dispose();

            assertThat(limiter.stats().waiting()).isZero();
        }
        assertThat(partner.requests()).isZero();
    }

    @Test
    void cancellationRacingGrantLosesNoPermit() {
        limiter.setQueueSize(1);
        WebClient mute = WebClient.builder()
                .exchangeFunction(request -> Mono.never())
                .filter(new LimiterExchangeFilter(limiter))
                .build();

        for (int round = 0; round < 1_000; round++) {
            Permit taken = limiter.acquire();
            Disposable request = body(mute, "/ok").subscribe();
            taken.close();
            for (int spin = 0; spin < round * 5; spin++) {
                Thread.onSpinWait();
            }
            request.dispose();
        }

        eventually(() -> assertRunning(0));
    }

    @Test
    void blockingCallThatMakesManyRequestsAtOnceLendsItsPermitToOne() {
        List<Throwable> failures = new CopyOnWriteArrayList<>();

        limiter.run(() -> {
            CompletableFuture<List<String>> bodies = Flux.range(0, 3)
                    .flatMap(each -> body(webClient(limiter, PATIENT), "/held")
                            .doOnError(failures::add)
                            .onErrorComplete())
                    .collectList()
                    .toFuture();
            partner.release();
            assertThat(bodies.join()).containsExactly(Partner.BODY);
        });

        assertThat(failures).hasSize(2).hasOnlyElementsOfType(CallRejectedException.class);
    }

    @Test
    void requestForATokenDoesNotWaitForTheRequestThatNeedsIt() {
        WebClient authorized = client.mutate()
                .filter((request, next) -> body(client, "/token/ok").then(next.exchange(request)))
                .build();

        assertThat(body(authorized, "/ok").block()).isEqualTo(Partner.BODY);
        assertThat(partner.requests()).isEqualTo(2);
    }

    @Test
    void laterFilterThatMakesManyRequestsAtOnceSharesThePermitWithOne() {
        List<Throwable> failures = new CopyOnWriteArrayList<>();
        WebClient inner = webClient(limiter, PATIENT);
        Flux<String> lookups = Flux.range(0, 3)
                .flatMap(each -> body(inner, "/held").doOnError(failures::add).onErrorComplete());
        WebClient outer = inner.mutate()
                .filter((request, next) -> lookups.then(next.exchange(request)))
                .build();

        CompletableFuture<String> body = body(outer, "/ok").toFuture();
        partner.release();

        assertThat(body.join()).isEqualTo(Partner.BODY);
        assertThat(failures).hasSize(2).hasOnlyElementsOfType(CallRejectedException.class);
        assertThat(partner.requests()).isEqualTo(2);
    }

    @Test
    void laterFilterSharesThePermitWithOneRequestAfterAnother() {
        Flux<String> lookups = body(client, "/ok").repeat(2);
        WebClient outer = client.mutate()
                .filter((request, next) -> lookups.then(next.exchange(request)))
                .build();

        assertThat(body(outer, "/ok").block()).isEqualTo(Partner.BODY);
        assertThat(partner.requests()).isEqualTo(4);
    }

    @Test
    void laterFilterIsAskedOnTheCallersThreadThoughTheRequestWaits() {
        limiter.setQueueSize(1);
        List<Thread> threads = new CopyOnWriteArrayList<>();
        WebClient filtered = client.mutate()
                .filter((request, next) -> {
                    threads.add(Thread.currentThread());
                    return next.exchange(request);
                })
                .build();
        CompletableFuture<String> body;
        try (Permit taken = limiter.acquire()) {
            body = body(filtered, "/ok").toFuture();
        }

        assertThat(body.join()).isEqualTo(Partner.BODY);
        assertThat(threads).containsExactly(Thread.currentThread());
    }
}
