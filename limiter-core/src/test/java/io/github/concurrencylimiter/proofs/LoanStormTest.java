package io.github.concurrencylimiter.proofs;

import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.Effort;
import io.github.concurrencylimiter.testing.InMemoryPermits;
import io.github.concurrencylimiter.testing.Leaks;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random trees of nested calls of every kind, on real threads. A permit is lent to one call at a time, so the calls that
 * make no further call must keep the limit and the shares by themselves.
 */
class LoanStormTest {

    private static final int THREADS = 8;
    private static final int LIMIT = 4;
    private static final int SHARE = 2;
    private static final int DEPTH = 3;

    private final ExecutorService callers = Executors.newFixedThreadPool(THREADS);
    private final ExecutorService network = Executors.newFixedThreadPool(THREADS);
    private final ExecutorService resume = Executors.newFixedThreadPool(THREADS);
    private final AtomicInteger atWork = new AtomicInteger();
    private final Map<String, AtomicInteger> atWorkByKey = Map.of("a", new AtomicInteger(), "b", new AtomicInteger());
    private final AtomicInteger started = new AtomicInteger();
    private final AtomicInteger outlived = new AtomicInteger();
    private final Queue<String> violations = new ConcurrentLinkedQueue<>();

    private ConcurrencyLimiter limiter;
    private boolean hasKeys;
    private int heaviest = 1;

    @AfterEach
    void stopThreads() {
        List.of(callers, network, resume).forEach(ExecutorService::shutdownNow);
    }

    /** Nothing times out here, so a call that waits for itself, or misses its loan, hangs. */
    @ParameterizedTest
    @EnumSource(names = {"FAIR", "UNFAIR"})
    void noCallWaitsForItself(QueueOrder order) throws Exception {
        storm(limiter(LIMIT, 10_000).queueOrder(order));

        assertThat(limiter.stats().rejected()).isZero();
        Leaks.assertNone(limiter);
    }

    /** Nor here, where borrowers wait for each other's shares. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noBorrowersWaitInACircle(boolean inStore) throws Exception {
        InMemoryPermits permits = new InMemoryPermits();
        ConcurrencyLimiter.Builder patient =
                limiter(LIMIT, 10_000).maxConcurrentPerKey(1).queueSizePerKey(10_000);
        hasKeys = true;

        storm(inStore ? patient.permitStore(permits.store(network)) : patient);

        assertThat(limiter.stats().rejected(Reason.TIMEOUT)).isZero();
        eventually().until(() -> permits.unreleased() == 0 && limiter.topKeys(2).isEmpty());
    }

    @Test
    void keysWeightsAndTimeoutsLoseNoPermit() throws Exception {
        hasKeys = true;
        heaviest = SHARE;

        storm(impatient().trackHolders(true));

        assertThat(limiter.stats().rejected(Reason.KEY_FULL)).isPositive();
        assertThat(limiter.holders()).isEmpty();
        atWorkByKey.keySet().forEach(key -> Leaks.assertRoomFor(SHARE, limiter.forKey(key)));
        Leaks.assertNone(limiter);
    }

    @Test
    void norDoesAPermitStore() throws Exception {
        InMemoryPermits permits = new InMemoryPermits();
        hasKeys = true;

        storm(impatient().permitStore(permits.store(network)));

        eventually().until(() -> permits.unreleased() == 0);
    }

    private static ConcurrencyLimiter.Builder impatient() {
        return limiter(LIMIT, 8).maxConcurrentPerKey(SHARE).queueTimeout(Duration.ofMillis(1));
    }

    private void storm(ConcurrencyLimiter.Builder builder) throws Exception {
        limiter = builder.resumeOn(resume).build();
        List<? extends Future<?>> all = IntStream.range(0, THREADS)
                .mapToObj(seed -> callers.submit(() -> {
                    Random random = new Random(seed);
                    for (int i = 0; i < Effort.of(200, 20_000); i++) {
                        // Its deadline makes each context unlike any other.
                        CallContext context = i % 3 == 0
                                ? CallContext.empty()
                                : CallContext.empty().withTimeout(Duration.ofHours(1));
                        context.run(() -> resultOf(call(context, 0, true, random.nextLong())));
                        resultOf(call(CallContext.empty(), 0, true, random.nextLong()));
                    }
                }))
                .toList();
        for (Future<?> caller : all) {
            caller.get();
        }

        Leaks.assertIdle(limiter::stats);
        assertThat(violations).isEmpty();
        assertThat(limiter.stats().cancelled()).as("cancelled").isPositive();
        assertThat(outlived).as("calls that outlived the one around them").hasPositiveValue();
        assertThat(started).as("calls, with those that borrowed").hasValueGreaterThan((int)
                limiter.stats().admitted());
        for (ExecutorService pool : List.of(callers, network, resume)) {
            assertNoScopeOnAnyThreadOf(pool);
        }
    }

    private static void assertNoScopeOnAnyThreadOf(ExecutorService pool) throws Exception {
        CyclicBarrier oneOnEachThread = new CyclicBarrier(THREADS);
        Callable<CallScope> look = () -> {
            oneOnEachThread.await(Leaks.PATIENCE.toSeconds(), TimeUnit.SECONDS);
            return CallScope.current();
        };
        for (Future<CallScope> scope : pool.invokeAll(Collections.nCopies(THREADS, look))) {
            assertThat(scope.get()).isSameAs(CallScope.empty());
        }
    }

    /** Makes one call of any kind. The result completes when its caller is done with it, however it ended. */
    private CompletableFuture<?> call(CallContext context, int depth, boolean mayBlock, long seed) {
        Random random = new Random(seed);
        String key = hasKeys && random.nextBoolean() ? (random.nextBoolean() ? "a" : "b") : null;
        int weight = 1 + random.nextInt(heaviest);
        Limiter view = (key == null ? limiter : limiter.forKey(key)).withWeight(weight);
        int innerCalls = depth == DEPTH ? 0 : random.nextInt(3);
        long seedOfWork = random.nextLong();
        Function<Boolean, CompletableFuture<?>> work = blocking -> {
            started.incrementAndGet();
            require(CallContext.current().equals(context), "another call's context");
            return innerCalls == 0 ? leaf(key, weight) : nest(context, depth + 1, blocking, innerCalls, seedOfWork);
        };
        CallScope scope = CallScope.current();
        switch (random.nextInt(mayBlock ? 5 : 3)) {
            case 0, 1 -> {
                CompletableFuture<?> result = view.callAsync(() -> work.apply(false));
                return ended(result, random.nextInt(4) == 0);
            }
            case 2 -> {
                CompletableFuture<Permit> acquired = view.within(scope).acquireAsync();
                CompletableFuture<?> result = acquired.thenCompose(permit -> {
                    try (CallScope.Entry entry = scope.inside(permit).enter()) {
                        return work.apply(false).whenComplete((value, failure) -> permit.close());
                    }
                });
                return CompletableFuture.allOf(ended(acquired, random.nextInt(4) == 0), ended(result, false));
            }
            default -> {
                view.run(() -> resultOf(work.apply(true)), rejection -> {});
                return completedFuture(true);
            }
        }
    }

    private CompletableFuture<?> ended(CompletableFuture<?> result, boolean cancel) {
        if (cancel) {
            network.execute(() -> result.cancel(false));
        }
        return result.handle((value, failure) -> {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
            require(
                    cause == null || cause instanceof CallRejectedException || cause instanceof CancellationException,
                    "a failure: " + cause);
            return true;
        });
    }

    private CompletableFuture<?> nest(CallContext context, int depth, boolean mayBlock, int calls, long seed) {
        Random random = new Random(seed);
        CompletableFuture<?> all = CompletableFuture.allOf(IntStream.range(0, calls)
                .mapToObj(unused -> call(context, depth, mayBlock, random.nextLong()))
                .toArray(CompletableFuture[]::new));
        if (!all.isDone() && random.nextInt(3) == 0) {
            outlived.incrementAndGet();
            return completedFuture(true);
        }
        return all;
    }

    private CompletableFuture<?> leaf(String key, int weight) {
        require(atWork.addAndGet(weight) <= LIMIT, "above the limit");
        require(key == null || atWorkByKey.get(key).addAndGet(weight) <= SHARE, "above the key's share");
        return CompletableFuture.runAsync(
                () -> {
                    atWork.addAndGet(-weight);
                    if (key != null) {
                        atWorkByKey.get(key).addAndGet(-weight);
                    }
                },
                network);
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            violations.add(otherwise);
        }
    }
}
