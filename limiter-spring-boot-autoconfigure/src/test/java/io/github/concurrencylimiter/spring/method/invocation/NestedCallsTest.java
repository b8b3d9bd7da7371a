package io.github.concurrencylimiter.spring.method.invocation;

import static io.github.concurrencylimiter.spring.method.Apps.PATIENCE;
import static io.github.concurrencylimiter.spring.method.Apps.awaitStats;
import static io.github.concurrencylimiter.spring.method.Apps.awaitWaiting;
import static io.github.concurrencylimiter.spring.method.Apps.get;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.onNewThread;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What a limited method passes on to the calls that it makes: the loan of its permit, and its context. */
class NestedCallsTest {

    /** Each kind of method, and how to call it from any other. */
    static class Kinds {
        @ConcurrencyLimited("${limiter:one}")
        public Object blocking(Mono<?> work) {
            return work.block(PATIENCE);
        }

        @ConcurrencyLimited("${limiter:one}")
        public CompletableFuture<?> future(Mono<?> work) {
            return work.toFuture();
        }

        @ConcurrencyLimited("${limiter:one}")
        public Mono<?> mono(Mono<?> work) {
            return work;
        }

        @ConcurrencyLimited(name = "${limiter:one}", priority = Priority.HIGH)
        public Flux<?> stream(Flux<?> work) {
            return work;
        }

        @ConcurrencyLimited("${limiter:one}")
        public Flux<?> flux(Mono<?> work) {
            return work.flux();
        }
    }

    static class Urgent extends Kinds {
        @Override
        @ConcurrencyLimited(name = "queued", priority = Priority.HIGH)
        public Object blocking(Mono<?> work) {
            return super.blocking(work);
        }

        @Override
        @ConcurrencyLimited(name = "queued", priority = Priority.HIGH)
        public CompletableFuture<?> future(Mono<?> work) {
            return work.toFuture();
        }

        @Override
        @ConcurrencyLimited(name = "queued", priority = Priority.HIGH)
        public Mono<?> mono(Mono<?> work) {
            return work;
        }

        @Override
        @ConcurrencyLimited(name = "queued", priority = Priority.HIGH)
        public Flux<?> flux(Mono<?> work) {
            return work.flux();
        }
    }

    enum Kind {
        BLOCKING,
        FUTURE,
        MONO,
        FLUX;

        Mono<Object> call(Kinds bean, Mono<?> work) {
            return Mono.defer(() -> switch (this) {
                case BLOCKING -> Mono.just(bean.blocking(work));
                case FUTURE -> Mono.fromFuture(bean.future(work));
                case MONO -> bean.mono(work);
                case FLUX -> bean.flux(work).single();
            });
        }
    }

    private static final Mono<CallContext> ON_THE_THREAD = Mono.fromSupplier(CallContext::current);

    @Test
    void everyKindRunsInsideEveryKindAtALimitOfOne() {
        run(with(Kinds.class), context -> {
            Kinds bean = context.getBean(Kinds.class);
            ConcurrencyLimiter one = limiter(context, "one");
            Mono<Integer> running = Mono.fromSupplier(() -> one.stats().running());

            for (Kind outer : Kind.values()) {
                for (Kind inner : Kind.values()) {
                    Mono<Object> twice = inner.call(bean, running).then(inner.call(bean, running));
                    assertThat(outer.call(bean, twice).block(PATIENCE))
                            .as("%s inside %s", inner, outer)
                            .isEqualTo(1);
                }
            }
        });
    }

    @Test
    void loanFollowsAPublisherToAnotherThreadAndGoesToOneCallAtATime() {
        run(with(Kinds.class), context -> {
            Kinds bean = context.getBean(Kinds.class);
            Mono<?> later = Mono.delay(Duration.ofMillis(1)).then(bean.mono(Mono.just("inner")));
            Mono<?> both = Mono.zip(bean.mono(Mono.never()), bean.mono(Mono.just("second")));

            assertThat(bean.mono(later).block(PATIENCE)).isEqualTo("inner");
            assertThatThrownBy(() -> bean.mono(both).block(PATIENCE)).isInstanceOf(CallRejectedException.class);
        });
    }

    @Test
    void subscriberIsNotInsideTheCallThatItSubscribesTo() {
        run(with(Urgent.class), context -> {
            Kinds bean = context.getBean(Kinds.class);
            Limiter atOnce = limiter(context, "queued").withMaxWait(Duration.ZERO);

            assertThat(bean.flux(Mono.just(1))
                            .map(value -> CallContext.current().priority() + " "
                                    + atOnce.call(() -> "borrowed", no -> "apart"))
                            .blockLast(PATIENCE))
                    .isEqualTo("NORMAL apart");
        });
    }

    @Test
    void everyElementOfAStreamIsMadeInsideItsCallAndUsedOutside() {
        run(with(Kinds.class), context -> {
            Kinds bean = context.getBean(Kinds.class);
            ConcurrencyLimiter one = limiter(context, "one");
            Supplier<String> seen = () -> CallContext.current().priority() + one.call(() -> " in", no -> " out");

            assertThat(bean.stream(Flux.range(0, 3).map(each -> seen.get()))
                            .map(made -> made + ", " + seen.get())
                            .collectList()
                            .block(PATIENCE))
                    .hasSize(3)
                    .containsOnly("HIGH in, NORMAL out");
            assertThat(CallScope.current()).isSameAs(CallScope.empty());
        });
    }

    @Test
    void streamKeepsAContextOfItsOwnWhileItEmits() {
        CallContext own = CallContext.empty().withTenant("acme");
        run(with(Kinds.class), context -> {
            Flux<CallContext> work = Flux.create(sink -> {
                own.run(() -> sink.next(CallContext.current()).next(CallContext.current()));
                sink.complete();
            });

            assertThat(context.getBean(Kinds.class).stream(work).blockLast(PATIENCE))
                    .isEqualTo(own);
        });
    }

    @Test
    void elementFromAnotherThreadLeavesTheSubscribingThreadInsideTheCall() {
        run(with(Kinds.class), context -> {
            Flux<Boolean> work = Flux.create(sink -> {
                onNewThread(() -> sink.next(false)).join();
                sink.next(limiter(context, "one").isHeldByCurrentThread()).complete();
            });

            assertThat(context.getBean(Kinds.class).stream(work).blockLast(PATIENCE))
                    .isEqualTo(true);
        });
    }

    @Test
    void methodsOwnPriorityAndItsCallersTenantReachItsWorkEvenAfterAWait() {
        CallContext callers = CallContext.empty().withPriority(Priority.LOW).withTenant("acme");
        run(with(Urgent.class), context -> {
            ConcurrencyLimiter queued = limiter(context, "queued");
            for (Kind kind : Kind.values()) {
                Mono<Object> call = kind.call(context.getBean(Kinds.class), ON_THE_THREAD);
                Future<Object> waited;
                try (Permit taken = queued.acquire()) {
                    waited = onNewThread(() -> callers.call(() -> call.block(PATIENCE)));
                    awaitWaiting(queued, 1);
                }

                assertThat(List.of(get(waited), callers.call(() -> call.block(PATIENCE))))
                        .as("%s", kind)
                        .containsOnly(callers.withPriority(Priority.HIGH));
            }
        });
    }

    @Test
    void methodWithNoPriorityOfItsOwnTakesThatOfTheThreadOrOfReactorsContext() {
        CallContext high = CallContext.empty().withPriority(Priority.HIGH);
        run(
                with(Kinds.class)
                        .withPropertyValues("limiter=keyed", "concurrency-limiter.instances.keyed.reserved-for-high=3"),
                context -> {
                    Kinds bean = context.getBean(Kinds.class);
                    Mono<?> inReactor = bean.mono(Mono.deferContextual(view -> Mono.just(view.get(CallContext.class))));

                    try (Permit unreserved = limiter(context, "keyed").acquire()) {
                        for (Kind kind : Kind.values()) {
                            Mono<Object> call = kind.call(bean, ON_THE_THREAD);
                            assertThatThrownBy(() -> call.block(PATIENCE)).isInstanceOf(CallRejectedException.class);
                            assertThat(high.call(() -> call.block(PATIENCE))).isEqualTo(high);
                        }
                        assertThat(inReactor
                                        .contextWrite(view -> view.put(CallContext.class, high))
                                        .block(PATIENCE))
                                .isEqualTo(high);
                    }
                });
    }

    @Test
    void deadlineEndsTheWaitOfEveryKind() {
        run(with(Kinds.class).withPropertyValues("limiter=queued"), context -> {
            try (Permit taken = limiter(context, "queued").acquire()) {
                for (Kind kind : Kind.values()) {
                    Mono<Object> call = kind.call(context.getBean(Kinds.class), ON_THE_THREAD);
                    assertThatThrownBy(() -> CallContext.empty()
                                    .withTimeout(Duration.ofMillis(10))
                                    .call(() -> call.block(PATIENCE)))
                            .isInstanceOf(CallRejectedException.class);
                }
            }
        });
    }

    @Test
    void stormOfNestedAndCancelledCallsLosesNoPermitAndLeavesNoScopeOnAThread() throws Exception {
        int threads = 6;
        ExecutorService callers = Executors.newFixedThreadPool(threads);
        ExecutorService workers = Executors.newCachedThreadPool();
        Set<String> leftBehind = ConcurrentHashMap.newKeySet();
        Executor checked = task -> workers.execute(() -> {
            task.run();
            noteScope(leftBehind);
        });
        ConcurrencyLimiter storm = ConcurrencyLimiter.builder("storm")
                .maxConcurrent(3)
                .queueSize(4)
                .queueTimeout(Duration.ofMillis(20))
                .resumeOn(checked)
                .build();
        AtomicInteger served = new AtomicInteger();
        try {
            run(
                    with(Kinds.class)
                            .withPropertyValues("limiter=storm")
                            .withBean("storm", ConcurrencyLimiter.class, () -> storm),
                    context -> {
                        Kinds bean = context.getBean(Kinds.class);
                        List<Callable<Integer>> all = IntStream.range(0, threads)
                                .<Callable<Integer>>mapToObj(seed -> () -> {
                                    Random random = new Random(seed);
                                    for (int round = 0; round < 300; round++) {
                                        Mono<Object> call = tree(bean, random, 3, checked)
                                                .onErrorResume(failure -> Mono.just(failure));
                                        CompletableFuture<Object> result = CallContext.empty()
                                                .withTenant(seed)
                                                .withPriority(anyOf(Priority.values(), random))
                                                .call(call::toFuture);
                                        if (random.nextInt(3) == 0) {
                                            result.cancel(true);
                                        } else if (get(result) instanceof Throwable failure) {
                                            assertThat(failure).isInstanceOf(CallRejectedException.class);
                                        } else {
                                            served.incrementAndGet();
                                        }
                                        noteScope(leftBehind);
                                    }
                                    return seed;
                                })
                                .toList();
                        for (Future<Integer> caller : callers.invokeAll(all)) {
                            get(caller);
                        }
                        awaitStats(
                                storm,
                                stats -> assertThat(stats.running() + stats.waiting())
                                        .isZero());
                    });
        } finally {
            callers.shutdown();
            workers.shutdown();
        }
        assertThat(workers.awaitTermination(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .isTrue();
        assertThat(leftBehind).isEmpty();
        assertThat(served).hasPositiveValue();
        assertThat(storm.stats().cancelled()).isPositive();
    }

    /** Calls of any kind, each with one or two inside it, some of them on another thread. */
    private static Mono<Object> tree(Kinds bean, Random random, int depth, Executor elsewhere) {
        if (depth == 0) {
            return Mono.defer(() -> Mono.fromFuture(CompletableFuture.supplyAsync(() -> "leaf", elsewhere)));
        }
        Mono<Object> first = tree(bean, random, depth - 1, elsewhere);
        Mono<Object> work = random.nextInt(3) > 0
                ? first
                : Mono.zip(
                        first.onErrorReturn(CallRejectedException.class, "rejected"),
                        tree(bean, random, depth - 1, elsewhere),
                        (a, b) -> b);
        return anyOf(Kind.values(), random).call(bean, work);
    }

    private static <T> T anyOf(T[] choices, Random random) {
        return choices[random.nextInt(choices.length)];
    }

    private static void noteScope(Set<String> leftBehind) {
        String scope = CallScope.current().toString();
        if (!scope.equals(CallScope.empty().toString())) {
            leftBehind.add(scope);
        }
    }
}
