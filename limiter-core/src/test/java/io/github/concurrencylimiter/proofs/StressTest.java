package io.github.concurrencylimiter.proofs;

import static io.github.concurrencylimiter.Priority.HIGH;
import static io.github.concurrencylimiter.Priority.LOW;
import static io.github.concurrencylimiter.Priority.NORMAL;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.Effort;
import io.github.concurrencylimiter.testing.InMemoryPermits;
import io.github.concurrencylimiter.testing.Leaks;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real threads, the real timer and the real resume pool, under the eyes of an {@link Observer}. */
@Tag("stress")
class StressTest {

    private static final int THREADS = 8;
    private static final int LIMIT = 4;
    private static final int QUEUE = 6;
    private static final int SHARE = 2;

    private final Observer observer = new Observer(LIMIT, SHARE);
    private final List<Thread> workers = new CopyOnWriteArrayList<>();
    private final ExecutorService network = Executors.newFixedThreadPool(2);

    @AfterEach
    void stopNetwork() {
        network.shutdownNow();
    }

    @ParameterizedTest
    @EnumSource
    void everyKindOfCallWithTimeoutsInterruptsAndResizes(QueueOrder order) {
        LimiterStats stats = storm(limiter(LIMIT, QUEUE).queueOrder(order), 0, 600_000);

        assertThat(stats.rejected(Reason.EVICTED) > 0).isEqualTo(order == QueueOrder.NEWEST_FIRST);
    }

    @ParameterizedTest
    @EnumSource
    void theSameUnderKeys(QueueOrder order) {
        LimiterStats stats = storm(limiter(LIMIT, QUEUE).queueOrder(order), 3, 100_000);

        assertThat(stats.rejected(Reason.KEY_FULL)).isPositive();
    }

    @Test
    void theSameOnAnAdaptiveLimit() {
        storm(limiter(LIMIT, QUEUE).adaptive(true), 3, 100_000);
    }

    @Test
    void theSameThroughAPermitStore() {
        InMemoryPermits permits = new InMemoryPermits();

        storm(limiter(LIMIT, QUEUE).permitStore(permits.store(network)), 3, 100_000);

        Leaks.eventually().until(() -> permits.unreleased() == 0);
    }

    @ParameterizedTest
    @EnumSource
    void theSameWithEveryOptionAndNoHolderIsLeft(QueueOrder order) {
        boolean hasPriorities = order != QueueOrder.UNFAIR;
        int reserve = hasPriorities ? 1 : 0;
        // The lowest limit, 5, leaves the heaviest call, 3, room beside both reserves.
        Observer strict = new Observer(7, 4, reserve);
        ConcurrencyLimiter limiter = limiter(7, 3)
                .queueOrder(order)
                .queueTimeout(Duration.ofNanos(200_000))
                .maxConcurrentPerKey(3)
                .keyShare(key -> ThreadLocalRandom.current().nextBoolean() ? 4 : null)
                .reserve(HIGH, reserve)
                .reserve(NORMAL, reserve)
                .trackHolders(true)
                .build();

        inParallel(Effort.of(30_000, 1_000_000), random -> {
            if (random.nextInt(100) == 0) {
                disturbEveryOption(limiter, strict, random);
            }
            String key = random.nextBoolean() ? null : keyOf(3, random);
            Priority priority = hasPriorities ? anyPriority(random) : NORMAL;
            int weight = 1 + random.nextInt(3);
            Limiter view = (key == null ? limiter : limiter.forKey(key))
                    .withPriority(priority)
                    .withWeight(weight);
            if (random.nextInt(4) == 0) {
                view = view.withMaxWait(Duration.ofNanos(20_000L * random.nextInt(4)));
            }
            callInAnyWay(view, strict.arrive(key, priority, weight), random);
        });

        strict.assertAgreesWith(limiter);
        LimiterStats stats = limiter.stats();
        assertEveryKindOfEnding(stats);
        assertThat(stats.rejected(Reason.EVICTED) > 0).isEqualTo(hasPriorities);
        Leaks.eventually().untilAsserted(() -> assertThat(limiter.holders()).isEmpty());
        Leaks.assertRoomFor(stats.limit(), hasPriorities ? limiter.withPriority(HIGH) : limiter);
    }

    @ParameterizedTest
    @EnumSource(names = {"FAIR", "NEWEST_FIRST", "ROUND_ROBIN"})
    void prioritiesAndOwnWaitsThroughAStore(QueueOrder order) {
        InMemoryPermits permits = new InMemoryPermits();
        ConcurrencyLimiter limiter = limiter(LIMIT, QUEUE)
                .queueOrder(order)
                .queueTimeout(Duration.ofNanos(200_000))
                .maxConcurrentPerKey(1)
                .keyShare(key -> ThreadLocalRandom.current().nextBoolean() ? SHARE : null)
                .permitStore(permits.store(network))
                .build();

        inParallel(Effort.of(10_000, 400_000), random -> {
            if (random.nextInt(100) == 0) {
                disturb(limiter, random);
            }
            String key = keyOf(3, random);
            Limiter view = (key == null ? limiter : limiter.forKey(key))
                    .withPriority(anyPriority(random))
                    .withMaxWait(Duration.ofNanos(50_000L * random.nextInt(8)));
            callInAnyWay(view, observer.arrive(key), random);
        });

        observer.assertAgreesWith(limiter);
        assertEveryKindOfEnding(limiter.stats());
        Leaks.eventually().until(() -> permits.unreleased() == 0);
        Leaks.assertNone(limiter);
    }

    /** Light calls come until the last heavy one has run, so a heavy call that starves is one that times out. */
    @ParameterizedTest
    @EnumSource(names = {"FAIR", "UNFAIR", "ROUND_ROBIN"})
    void weightsOfOneAndFourKeepALimitOfSixAndNeitherStarves(QueueOrder order) {
        Observer strict = new Observer(6, 6);
        ConcurrencyLimiter limiter = limiter(6, THREADS + 1)
                .queueOrder(order)
                .queueTimeout(Leaks.PATIENCE)
                .build();
        Caller<Boolean> heavy = Caller.start(() -> {
            Leaks.eventually().until(() -> strict.ran() > 0);
            for (int i = 0; i < Effort.of(200, 10_000); i++) {
                block(limiter.withWeight(4), strict.arrive(null, NORMAL, 4), true);
            }
            return true;
        });

        inParallel(THREADS, random -> {
            while (!heavy.result().isDone()) {
                block(limiter, strict.arrive(null), true);
            }
        });

        heavy.get();
        strict.assertAgreesWith(limiter);
        assertThat(limiter.stats().rejected()).isZero();
        assertThat(limiter.stats().peakRunning()).isBetween(4, 6);
        Leaks.assertNone(limiter);
    }

    /** Nobody times out or is interrupted here, so one lost wake-up at the end is a call that hangs. */
    @ParameterizedTest
    @EnumSource
    void resizingUpAndDownUnderLoadLosesNoCall(QueueOrder order) {
        ConcurrencyLimiter limiter = limiter(LIMIT, THREADS)
                .queueOrder(order)
                .maxConcurrentPerKey(SHARE)
                .queueSizePerKey(THREADS)
                .build();
        int calls = Effort.of(40_000, 1_000_000);

        inParallel(calls, random -> {
            if (random.nextInt(20) == 0) {
                synchronized (observer) {
                    observer.resize(limiter, 0);
                    observer.resize(limiter, 1 + random.nextInt(LIMIT));
                    limiter.setQueueSize(THREADS + random.nextInt(THREADS));
                }
            }
            callAndWait(limiter, random.nextInt(4) == 0 ? "a" : null, random);
        });

        observer.assertAgreesWith(limiter);
        assertThat(observer.ran()).isEqualTo(calls);
        Leaks.assertNone(limiter);
    }

    @Test
    void limitersThatShareAStoreKeepOneLimitAndLoseNoCall() {
        InMemoryPermits permits = new InMemoryPermits();
        List<ConcurrencyLimiter> limiters = IntStream.range(0, 3)
                .mapToObj(unused -> limiter(LIMIT, THREADS)
                        .maxConcurrentPerKey(SHARE)
                        .queueSizePerKey(THREADS)
                        .permitStore(permits.store(network))
                        .build())
                .toList();
        int calls = Effort.of(16_000, 400_000);

        inParallel(calls, random -> callAndWait(limiters.get(random.nextInt(3)), keyOf(2, random), random));

        observer.assertNoViolation();
        assertThat(observer.ran()).isEqualTo(calls);
        limiters.forEach(limiter -> Leaks.assertIdle(limiter::stats));
        Leaks.eventually().until(() -> permits.unreleased() == 0);
    }

    /** Nobody times out and the store never polls, so a waiter for whom no claim is sent is a call that hangs. */
    @ParameterizedTest
    @EnumSource(names = {"FAIR", "NEWEST_FIRST", "ROUND_ROBIN"})
    void limitersThatShareAStoreLoseNoCallOfAnyWeightOrPriority(QueueOrder order) {
        InMemoryPermits permits = new InMemoryPermits();
        Observer strict = new Observer(7, 4);
        List<ConcurrencyLimiter> limiters = IntStream.range(0, 2)
                .mapToObj(unused -> limiter(7, THREADS)
                        .queueOrder(order)
                        .maxConcurrentPerKey(4)
                        .queueSizePerKey(THREADS)
                        .reserve(HIGH, 1)
                        .reserve(NORMAL, 1)
                        .permitStore(permits.store(network))
                        .build())
                .toList();
        int calls = Effort.of(4_000, 200_000);

        inParallel(calls, random -> {
            ConcurrencyLimiter limiter = limiters.get(random.nextInt(2));
            String key = random.nextBoolean() ? null : keyOf(2, random);
            Priority priority = anyPriority(random);
            int weight = 1 + random.nextInt(4);
            Limiter view = (key == null ? limiter : limiter.forKey(key))
                    .withPriority(priority)
                    .withWeight(weight);
            block(view, strict.arrive(key, priority, weight), true);
        });

        strict.assertNoViolation();
        assertThat(strict.ran()).isEqualTo(calls);
        limiters.forEach(limiter -> Leaks.assertIdle(limiter::stats));
        Leaks.eventually().until(() -> permits.unreleased() == 0);
    }

    /** All wait at once, which a few carrier threads could not manage if waiting pinned them. */
    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void hundredThousandVirtualThreadsWaitAtOnceThroughInterruptsAndResizes() throws Exception {
        int threads = 100_000;
        ConcurrencyLimiter limiter = limiter(0, threads).build();
        ExecutorService virtual = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        List<? extends Future<?>> calls = IntStream.range(0, threads)
                .mapToObj(unused -> virtual.submit(() -> block(limiter, observer.arrive(null), true)))
                .toList();
        Leaks.eventually().until(() -> limiter.stats().waiting() == threads);

        SplittableRandom random = new SplittableRandom(1);
        for (int i = threads - 1; i >= 0; i -= 10) {
            calls.get(i).cancel(true);
            observer.resize(limiter, 1 + random.nextInt(LIMIT));
        }
        virtual.shutdown();

        assertThat(virtual.awaitTermination(2, TimeUnit.MINUTES)).isTrue();
        observer.assertAgreesWith(limiter);
        assertThat(observer.ran()).isGreaterThanOrEqualTo(threads - threads / 10);
        assertThat(limiter.stats().rejected())
                .isPositive()
                .isEqualTo(limiter.stats().rejected(Reason.INTERRUPTED));
        Leaks.assertNone(limiter);
    }

    private LimiterStats storm(ConcurrencyLimiter.Builder builder, int keys, int calls) {
        ConcurrencyLimiter limiter = builder.maxConcurrentPerKey(SHARE)
                .queueTimeout(Duration.ofNanos(50_000))
                .build();

        inParallel(Effort.of(calls, 20 * calls), random -> {
            if (random.nextInt(100) == 0) {
                disturb(limiter, random);
            }
            String key = keyOf(keys, random);
            Limiter view = key == null ? limiter : limiter.forKey(key);
            Observer.Call call = observer.arrive(key);
            callInAnyWay(view, call, random);
        });

        observer.assertAgreesWith(limiter);
        LimiterStats stats = limiter.stats();
        assertEveryKindOfEnding(stats);
        Leaks.assertNone(limiter);
        return stats;
    }

    private static void assertEveryKindOfEnding(LimiterStats stats) {
        assertThat(List.of(
                        stats.admitted(),
                        stats.cancelled(),
                        stats.rejected(Reason.FULL),
                        stats.rejected(Reason.TIMEOUT),
                        stats.rejected(Reason.INTERRUPTED)))
                .as("every kind of ending: %s", stats)
                .doesNotContain(0L);
    }

    private synchronized void disturbEveryOption(ConcurrencyLimiter limiter, Observer strict, SplittableRandom random) {
        switch (random.nextInt(5)) {
            case 0 -> strict.resize(limiter, 5 + random.nextInt(3));
            case 1 -> limiter.setQueueSize(1 + random.nextInt(3));
            case 2 -> strict.observeOnlyForAMoment(limiter);
            case 3 -> {
                limiter.setTrackHolders(false);
                strict.require(limiter.holders().isEmpty(), "a holder with tracking off");
                limiter.setTrackHolders(true);
            }
            default -> workers.forEach(Thread::interrupt);
        }
        strict.require(limiter.stats().waiting() <= 3, "above the queue size");
    }

    private synchronized void disturb(ConcurrencyLimiter limiter, SplittableRandom random) {
        switch (random.nextInt(4)) {
            case 0 -> observer.resize(limiter, 1 + random.nextInt(LIMIT));
            case 1 -> limiter.setQueueSize(random.nextInt(QUEUE + 1));
            case 2 -> limiter.setQueueTimeout(Duration.ofNanos(20_000L * random.nextInt(6)));
            default -> workers.forEach(Thread::interrupt);
        }
        LimiterStats stats = limiter.stats();
        observer.require(stats.waiting() <= QUEUE, "above the queue size");
        observer.require(stats.running() >= 0 && stats.running() <= LIMIT, "impossible running count");
    }

    private void callInAnyWay(Limiter view, Observer.Call call, SplittableRandom random) {
        switch (random.nextInt(8)) {
            case 0 -> acquireAndCloseTwice(view, call);
            case 1 -> cancel(callAsync(view, call), call);
            case 2 -> callAsync(view, call).join();
            default -> block(view, call, random.nextInt(32) == 0);
        }
        Thread.interrupted();
        if (!call.hasStarted()) {
            // Callers who came straight back would keep the cores from those who hold the permits.
            LockSupport.parkNanos(1);
        }
    }

    private void callAndWait(ConcurrencyLimiter limiter, String key, SplittableRandom random) {
        Limiter view = key == null ? limiter : limiter.forKey(key);
        Observer.Call call = observer.arrive(key);
        if (random.nextInt(4) == 0) {
            callAsync(view, call).join();
        } else {
            block(view, call, random.nextInt(32) == 0);
        }
    }

    /** Lingering lets more calls be inside than there are cores. */
    private static void block(Limiter view, Observer.Call call, boolean linger) {
        view.run(
                () -> {
                    call.start();
                    if (linger) {
                        LockSupport.parkNanos(1);
                    }
                    call.finish();
                },
                call::reject);
    }

    private static void acquireAndCloseTwice(Limiter view, Observer.Call call) {
        try (Permit permit = view.acquire()) {
            call.start();
            call.finish();
            permit.close();
        } catch (CallRejectedException rejected) {
            call.reject(rejected.rejection());
        }
    }

    private CompletableFuture<Void> callAsync(Limiter view, Observer.Call call) {
        return view.callAsync(
                () -> {
                    call.start();
                    return CompletableFuture.runAsync(call::finish, network);
                },
                rejection -> {
                    call.reject(rejection);
                    return completedFuture(null);
                });
    }

    private static void cancel(CompletableFuture<?> future, Observer.Call call) {
        if (future.cancel(false)) {
            call.withdraw();
        }
    }

    private static Priority anyPriority(SplittableRandom random) {
        return List.of(LOW, NORMAL, HIGH).get(random.nextInt(3));
    }

    /** One in {@code keys + 1} calls has no key. */
    private static String keyOf(int keys, SplittableRandom random) {
        int number = random.nextInt(keys + 1);
        return number == 0 ? null : "key " + number;
    }

    /** Fails once the threads stop making progress, however long they take while they do. */
    private void inParallel(int calls, Consumer<SplittableRandom> call) {
        AtomicInteger started = new AtomicInteger();
        List<Caller<Boolean>> callers = IntStream.range(0, THREADS)
                .mapToObj(seed -> Caller.start(() -> {
                    workers.add(Thread.currentThread());
                    SplittableRandom random = new SplittableRandom(seed);
                    while (started.getAndIncrement() < calls) {
                        call.accept(random);
                    }
                    return true;
                }))
                .toList();
        CompletableFuture<?> all =
                CompletableFuture.allOf(callers.stream().map(Caller::result).toArray(CompletableFuture[]::new));
        while (!all.isDone()) {
            int before = started.get();
            Leaks.eventually()
                    .pollInterval(Duration.ofMillis(20))
                    .alias("a call ends")
                    .until(() -> all.isDone() || started.get() > before);
        }
        callers.forEach(Caller::get);
    }
}
