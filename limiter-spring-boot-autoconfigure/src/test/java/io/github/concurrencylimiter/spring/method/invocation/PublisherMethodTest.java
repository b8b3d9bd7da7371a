package io.github.concurrencylimiter.spring.method.invocation;

import static io.github.concurrencylimiter.spring.method.Apps.PATIENCE;
import static io.github.concurrencylimiter.spring.method.Apps.get;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.onNewThread;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.BDDMockito.willAnswer;
import static org.mockito.BDDMockito.willReturn;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.mockingDetails;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import io.reactivex.rxjava3.core.Completable;
import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.Single;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;
import org.reactivestreams.Publisher;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;
import reactor.util.context.Context;

class PublisherMethodTest {

    static class Stock {
        @ConcurrencyLimited("one")
        public <T> Mono<T> mono(Supplier<Mono<T>> work) {
            return work.get();
        }

        @ConcurrencyLimited("one")
        public <T> Flux<T> flux(Flux<T> work) {
            return work;
        }

        @ConcurrencyLimited("queued")
        public <T> Mono<T> queued(Supplier<Mono<T>> work) {
            return work.get();
        }

        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public Mono<String> withFallback(Mono<String> work) {
            return work;
        }

        Mono<String> later(Rejection rejection) {
            return Mono.just("later: " + rejection.reason());
        }
    }

    @Test
    void methodIsCalledOncePerSubscriptionAndNotBefore() {
        run(with(Stock.class), context -> {
            AtomicInteger calls = new AtomicInteger();
            Mono<Integer> mono = context.getBean(Stock.class).mono(() -> Mono.just(calls.incrementAndGet()));
            assertThat(limiter(context, "one").stats().admitted()).isZero();

            assertThat(List.of(mono.block(PATIENCE), mono.block(PATIENCE))).containsExactly(1, 2);
            assertThat(limiter(context, "one").stats().admitted()).isEqualTo(2);
        });
    }

    @Test
    void permitIsHeldUntilTheValueAndIsBackBeforeTheSubscriberSeesIt() {
        run(with(Stock.class), context -> {
            ConcurrencyLimiter one = limiter(context, "one");
            Sinks.One<String> work = Sinks.one();
            Future<Integer> runningAtTheValue = context.getBean(Stock.class)
                    .mono(work::asMono)
                    .map(value -> one.stats().running())
                    .toFuture();
            assertThat(one.stats().running()).isOne();

            work.tryEmitValue("done").orThrow();

            assertThat(get(runningAtTheValue)).isZero();
        });
    }

    @Test
    void retryAndRepeatWorkAtLimitOne() {
        run(with(Stock.class), context -> {
            Stock stock = context.getBean(Stock.class);
            AtomicInteger tries = new AtomicInteger();
            Mono<Integer> thirdTimeLucky = Mono.fromSupplier(tries::incrementAndGet)
                    .filter(n -> n % 3 == 0)
                    .single();

            assertThat(stock.mono(() -> thirdTimeLucky)
                            .retry(2)
                            .repeat(1)
                            .collectList()
                            .block(PATIENCE))
                    .containsExactly(3, 6);
            assertThat(stock.flux(thirdTimeLucky.flux())
                            .retry(2)
                            .repeat(1)
                            .collectList()
                            .block(PATIENCE))
                    .containsExactly(9, 12);
        });
    }

    @Test
    void backPressureAndContextPassThrough() {
        run(with(Stock.class), context -> {
            List<Long> requests = new CopyOnWriteArrayList<>();
            Flux<String> work = Flux.deferContextual(
                    seen -> Flux.range(1, 100).doOnRequest(requests::add).map(n -> seen.get("tenant") + "-" + n));

            StepVerifier.create(context.getBean(Stock.class).flux(work).contextWrite(Context.of("tenant", "acme")), 2)
                    .expectNext("acme-1", "acme-2")
                    .then(() -> assertThat(limiter(context, "one").stats().running())
                            .isOne())
                    .thenRequest(1)
                    .expectNext("acme-3")
                    .thenCancel()
                    .verify(PATIENCE);

            assertThat(requests).containsExactly(2L, 1L);
        });
    }

    @Test
    void rejectionArrivesThroughThePublisherAndOnlyOurOwnReachesTheFallback() {
        run(with(Stock.class), context -> {
            Stock stock = context.getBean(Stock.class);
            Mono<String> inner = stock.mono(() -> Mono.just("live"));

            // The first call borrows the permit, so the second is rejected.
            StepVerifier.create(
                            stock.withFallback(stock.mono(Mono::<String>never).or(inner)))
                    .expectError(CallRejectedException.class)
                    .verify(PATIENCE);
            try (Permit taken = limiter(context, "one").acquire()) {
                assertThat(stock.withFallback(inner).block(PATIENCE)).isEqualTo("later: FULL");
                StepVerifier.create(stock.flux(Flux.just(1)))
                        .expectError(CallRejectedException.class)
                        .verify(PATIENCE);
            }
        });
    }

    @Test
    void methodThatThrowsOrReturnsNullFailsItsPublisher() {
        run(with(Stock.class), context -> {
            Stock stock = context.getBean(Stock.class);

            StepVerifier.create(stock.mono(() -> null))
                    .expectErrorMessage("Stock.mono(Supplier) returned null")
                    .verify(PATIENCE);
            StepVerifier.create(stock.mono(() -> {
                        throw new IllegalStateException("broken");
                    }))
                    .expectErrorMessage("broken")
                    .verify(PATIENCE);
        });
    }

    @Test
    void cancellingFreesAPlaceAndAPermit() {
        run(with(Stock.class), context -> {
            ConcurrencyLimiter queued = limiter(context, "queued");
            AtomicInteger calls = new AtomicInteger();
            Mono<Object> endless = context.getBean(Stock.class).queued(() -> {
                calls.incrementAndGet();
                return Mono.never();
            });
            Disposable running = endless.subscribe();
            Disposable waiting = endless.subscribe();
            assertThat(queued.stats().waiting()).isOne();

            waiting.dispose();
            assertThat(queued.stats().waiting()).isZero();
            running.dispose();

            assertThat(queued.stats().running()).isZero();
            assertThat(queued.stats().cancelled()).isOne();
            assertThat(calls).hasValue(1);
        });
    }

    @Test
    @SuppressWarnings("FutureReturnValueIgnored") // It is being stubbed.
    void subscriberThatLeavesAfterAValueWasServed() {
        ConcurrencyLimiter real =
                ConcurrencyLimiter.builder("recording").maxConcurrent(1).build();
        ConcurrencyLimiter limiter = mock(ConcurrencyLimiter.class, delegatesTo(real));
        List<Permit> permits = new ArrayList<>();
        willReturn(limiter).given(limiter).withOrigin(any());
        willReturn(limiter).given(limiter).within(any());
        willAnswer(call -> {
                    permits.add(Mockito.spy(real.acquire()));
                    return CompletableFuture.completedFuture(permits.get(permits.size() - 1));
                })
                .given(limiter)
                .acquireAsync();

        with(Feed.class).withBean(ConcurrencyLimiter.class, () -> limiter).run(context -> {
            Feed feed = context.getBean(Feed.class);
            feed.of(Flux.just(1).concatWith(Flux.never())).next().block(PATIENCE);
            feed.of(Flux.never()).subscribe().dispose();
            feed.of(Flux.just(1).concatWith(Flux.error(new IllegalStateException())))
                    .onErrorComplete()
                    .blockLast(PATIENCE);
            feed.of(Flux.empty()).blockLast(PATIENCE);
        });

        assertThat(permits)
                .flatExtracting(permit -> mockingDetails(permit).getInvocations())
                .filteredOn(call -> call.getMethod().getName().startsWith("close") && call.getArguments().length == 0)
                .extracting(call -> call.getMethod().getName())
                .containsExactly("close", "closeAsFailed", "closeAsFailed", "close");
    }

    static class Feed {
        @ConcurrencyLimited("recording")
        public Flux<Integer> of(Flux<Integer> work) {
            return work;
        }
    }

    @Test
    void cancelRacingGrantLeaksNoPermit() {
        int rounds = 100_000;
        run(with(Stock.class), context -> {
            ConcurrencyLimiter queued = limiter(context, "queued");
            queued.setQueueTimeout(PATIENCE);
            Mono<Object> endless = context.getBean(Stock.class).queued(Mono::never);
            AtomicReference<Permit> toClose = new AtomicReference<>();
            AtomicBoolean over = new AtomicBoolean();
            Future<?> releaser = onNewThread(() -> closeEach(toClose, over));
            try {
                for (int round = 0; round < rounds; round++) {
                    // Times out if the last round leaked the one permit.
                    Permit taken = queued.acquire();
                    Disposable waiting = endless.subscribe();
                    toClose.set(taken);
                    for (int spin = round % 64; spin > 0; spin--) {
                        Thread.onSpinWait();
                    }
                    waiting.dispose();
                    close(toClose);
                }
            } finally {
                over.set(true);
            }
            get(releaser);

            LimiterStats stats = queued.stats();
            assertThat(stats.admitted() + stats.cancelled()).isEqualTo(2L * rounds);
            assertThat(stats.cancelled()).as("rounds that the cancellation won").isBetween(1L, rounds - 1L);
        });
    }

    private static boolean closeEach(AtomicReference<Permit> toClose, AtomicBoolean over) {
        while (!over.get()) {
            close(toClose);
            Thread.onSpinWait();
        }
        return true;
    }

    private static void close(AtomicReference<Permit> toClose) {
        Permit permit = toClose.getAndSet(null);
        if (permit != null) {
            permit.close();
        }
    }

    @Aspect
    static class InnerAdvice {
        @Around("execution(* queued(..)) && args(work)")
        public Object mark(ProceedingJoinPoint call, Supplier<?> work) throws Throwable {
            return ((Mono<?>) call.proceed()).map(value -> "advised " + value);
        }
    }

    @Test
    void innerAdviceRunsForEachSubscriptionAndAfterAWait() {
        run(with(Stock.class, InnerAdvice.class), context -> {
            Mono<String> mono = context.getBean(Stock.class).queued(() -> Mono.just("value"));
            assertThat(mono.repeat(1).collectList().block(PATIENCE)).containsExactly("advised value", "advised value");

            Future<String> waited;
            try (Permit taken = limiter(context, "queued").acquire()) {
                waited = mono.toFuture();
            }

            assertThat(get(waited)).isEqualTo("advised value");
        });
    }

    static class OtherLibraries {
        @ConcurrencyLimited("one")
        public Single<String> single(Publisher<String> work) {
            return Single.fromPublisher(work);
        }

        @ConcurrencyLimited("one")
        public Flowable<String> flowable(Publisher<String> work) {
            return Flowable.fromPublisher(work);
        }

        @ConcurrencyLimited("one")
        public Completable completable(Publisher<String> work) {
            return Completable.fromPublisher(work);
        }

        @ConcurrencyLimited("one")
        public Publisher<String> publisher(Publisher<String> work) {
            return work;
        }

        @ConcurrencyLimited("one")
        public Flow.Publisher<String> jdk(Publisher<String> work) {
            return JdkFlowAdapter.publisherToFlowPublisher(work);
        }
    }

    @Test
    void everyAdaptedTypeHoldsItsPermitUntilItEnds() {
        run(with(OtherLibraries.class), context -> {
            OtherLibraries bean = context.getBean(OtherLibraries.class);
            List<Function<Publisher<String>, Publisher<String>>> methods = List.of(
                    work -> bean.single(work).toFlowable(),
                    bean::flowable,
                    work -> bean.completable(work).andThen(Flowable.just("done")),
                    bean::publisher,
                    work -> JdkFlowAdapter.flowPublisherToFlux(bean.jdk(work)));
            for (Function<Publisher<String>, Publisher<String>> method : methods) {
                Sinks.One<String> work = Sinks.one();
                Future<String> result =
                        Flux.from(method.apply(work.asMono())).single().toFuture();
                StepVerifier.create(method.apply(Mono.just("second")))
                        .expectError(CallRejectedException.class)
                        .verify(PATIENCE);

                work.tryEmitValue("done").orThrow();

                assertThat(get(result)).isEqualTo("done");
            }
        });
    }
}
