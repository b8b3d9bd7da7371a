package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.fixtures.CapturedLog;
import io.github.concurrencylimiter.spi.Claim;
import io.github.concurrencylimiter.spi.PermitStore;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.InMemoryPermits;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.Limiters;
import io.github.concurrencylimiter.testing.ManualExecutor;
import io.github.concurrencylimiter.testing.Outcomes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The gate's side of a shared limit. {@code here} answers only when the test lets its network run. */
class PermitStoreTest {

    private final InMemoryPermits permits = new InMemoryPermits();
    private final ManualExecutor network = new ManualExecutor();
    private final ConcurrencyLimiter here = node(permits.store(network));
    private final ConcurrencyLimiter elsewhere = node(permits.store());

    private static ConcurrencyLimiter node(PermitStore store) {
        return limiter(2, 3).maxConcurrentPerKey(1).permitStore(store).build();
    }

    @AfterEach
    void nothingLeaked() {
        eventually().untilAsserted(() -> {
            network.runAll();
            assertThat(permits.unreleased()).isZero();
        });
        Leaks.assertIdle(here::stats);
        Leaks.assertNone(elsewhere);
        here.setMaxConcurrent(2);
        Stream.of(here.acquireAsync(), here.acquireAsync())
                .map(this::answered)
                .toList()
                .forEach(Permit::close);
    }

    private <T> T answered(CompletableFuture<T> call) {
        return resultOf(afterAnswer(call));
    }

    private <T> CompletableFuture<T> afterAnswer(CompletableFuture<T> call) {
        eventually().until(() -> {
            network.runAll();
            return call.isDone();
        });
        return call;
    }

    @Test
    void limitAndShareHoldAcrossLimitersAndKeysCompareInTheStoresForm() {
        ConcurrencyLimiter third = node(permits.store());
        third.setQueueSize(0);

        try (Permit first = elsewhere.forKey(7).acquire()) {
            assertThat(rejectionOf(third.forKey("7")::acquire).reason()).isEqualTo(Reason.KEY_FULL);
            try (Permit second = third.acquire()) {
                assertThat(rejectionOf(third::acquire).reason()).isEqualTo(Reason.FULL);
                assertThat(elsewhere.tryAcquire()).isEmpty();
            }
        }

        assertThat(third.stats().admitted()).isOne();
        assertThat(third.stats().rejected()).isEqualTo(2);
        Leaks.assertNone(third);
    }

    @Test
    void callIsNeitherRunningNorWaitingNorAdmittedDuringItsRoundTrip() {
        CompletableFuture<Permit> call = here.acquireAsync();

        assertThat(here.stats()).hasToString("0 of 2 running, 0 of 3 waiting, 0 admitted, 0 rejected, 0 cancelled");
        try (Permit permit = answered(call)) {
            assertThat(here.stats()).hasToString("1 of 2 running, 0 of 3 waiting, 1 admitted, 0 rejected, 0 cancelled");
        }
    }

    @Test
    void refusedCallKeepsItsPlaceAheadOfThoseWhoCameDuringItsRoundTrip() {
        here.setMaxConcurrent(1);
        Permit held = elsewhere.acquire();
        List<CompletableFuture<Permit>> calls =
                Stream.generate(here::acquireAsync).limit(3).toList();
        network.runAll();
        assertThat(here.stats().waiting()).isEqualTo(3);

        held.close();

        calls.forEach(call -> answered(call).close());
        assertThat(here.stats().admitted()).isEqualTo(3);
    }

    @Test
    void hintMakesAWaiterAskAtOnce() {
        AtomicReference<Thread> asker = new AtomicReference<>();
        List<PermitStore.Listener> limiters = new ArrayList<>();
        ConcurrencyLimiter limiter = node(new InMemoryPermits.Store(
                request -> {
                    asker.set(Thread.currentThread());
                    return completedFuture(Claim.full());
                },
                limiters,
                poll -> {}));
        CompletableFuture<Permit> waiter = limiter.acquireAsync();

        asker.set(null);
        limiters.forEach(PermitStore.Listener::onPermitFreed);

        assertThat(asker).hasValue(Thread.currentThread());
        waiter.cancel(false);
        Leaks.assertIdle(limiter::stats);
    }

    @Test
    void waitersGetInWithoutAnyHint() {
        ConcurrencyLimiter deaf = node(permits.storeWithoutHints());
        Permit key = elsewhere.forKey("a").acquire();
        Permit other = elsewhere.acquire();
        Caller<Permit> keyed = Caller.queued(deaf, deaf.forKey("a")::acquire);
        CompletableFuture<Permit> unkeyed = deaf.acquireAsync();

        other.close();
        resultOf(unkeyed).close();
        key.close();
        keyed.get().close();

        Leaks.assertNone(deaf);
    }

    @Test
    void onlyOneWaiterAsksUntilAnAnswerShowsThatThereIsRoom() {
        AtomicInteger questions = new AtomicInteger();
        CompletableFuture<Claim> answer = new CompletableFuture<>();
        ConcurrencyLimiter limiter = node(InMemoryPermits.answering(request -> {
            questions.incrementAndGet();
            return answer;
        }));
        limiter.setMaxConcurrent(0);
        List<CompletableFuture<Permit>> calls =
                Stream.generate(limiter::acquireAsync).limit(3).toList();

        limiter.setMaxConcurrent(3);

        assertThat(questions).hasValue(1);
        answer.complete(Claim.granted(() -> {}));
        calls.stream().map(Outcomes::resultOf).toList().forEach(Permit::close);
        Leaks.assertNone(limiter);
    }

    @Test
    void grantThatComesAfterACancellationIsReleased() {
        here.forKey("a").acquireAsync().cancel(false);

        network.runAll();

        assertThat(permits.unreleased()).isZero();
        assertThat(here.stats()).hasToString("0 of 2 running, 0 of 3 waiting, 0 admitted, 0 rejected, 1 cancelled");
        answered(here.forKey("a").acquireAsync()).close();
    }

    @Test
    void grantThatComesAfterAWaiterWasInterruptedGoesToTheNext() {
        here.setMaxConcurrent(0);
        Caller<Permit> interrupted = Caller.queued(here, here::acquire);
        CompletableFuture<Permit> next = here.acquireAsync();
        here.setMaxConcurrent(1);
        eventually().until(network::hasTasks);

        interrupted.thread().interrupt();

        assertThat(interrupted.rejection().reason()).isEqualTo(Reason.INTERRUPTED);
        answered(next).close();
        assertThat(here.stats().admitted()).isOne();
    }

    @Test
    void grantThatComesAfterTheLimitShrankIsReleasedAndTheCallWaits() {
        CompletableFuture<Permit> call = here.acquireAsync();
        here.setMaxConcurrent(0);

        network.runAll();

        assertThat(permits.unreleased()).isZero();
        assertThat(here.stats().waiting()).isOne();
        here.setMaxConcurrent(1);
        answered(call).close();
    }

    @Test
    void firstRoundTripIsNoWaitSoNeitherInterruptNorTimeoutEndsIt() {
        here.setQueueTimeout(Duration.ofNanos(1));
        Caller<Boolean> caller = Caller.start(() -> here.call(Thread::interrupted));
        eventually().until(network::hasTasks);
        caller.thread().interrupt();

        assertThat(answered(caller.result())).isTrue();
    }

    @Test
    void callThatIsRefusedStillTimesOut() {
        List<Permit> held = Limiters.hold(2, elsewhere);
        here.setQueueTimeout(Duration.ofMillis(1));

        Stream.of(here.acquireAsync(), Caller.start(here::acquire).result())
                .forEach(call ->
                        assertThat(rejectionOf(afterAnswer(call)).reason()).isEqualTo(Reason.TIMEOUT));

        held.forEach(Permit::close);
    }

    @Test
    void keyWhoseShareIsHeldElsewhereHoldsBackNoOtherKey() {
        Permit held = elsewhere.forKey("a").acquire();
        CompletableFuture<Permit> heldBack = here.forKey("a").acquireAsync();
        network.runAll();

        answered(here.forKey("b").acquireAsync()).close();
        assertThat(rejectionOf(here.forKey("a").acquireAsync()).reason()).isEqualTo(Reason.KEY_FULL);

        held.close();
        answered(heldBack).close();
    }

    @Test
    void nestedCallClaimsOnlyItsKeyAndNeverWaits() {
        Permit held = answered(here.forKey("a").acquireAsync());

        elsewhere.run(() -> {
            elsewhere.run(() -> assertThat(permits.unreleased()).isEqualTo(2));
            elsewhere.forKey("b").run(() -> assertThat(permits.unreleased()).isEqualTo(3));
            assertThat(rejectionOf(() -> elsewhere.forKey("a").run(() -> {})).reason())
                    .isEqualTo(Reason.KEY_FULL);
        });

        assertThat(elsewhere.stats().admitted()).isOne();
        held.close();
    }

    static Stream<Named<Function<PermitStore.Request, CompletionStage<Claim>>>> outages() {
        return Stream.of(
                Named.of("says so", request -> completedFuture(Claim.unavailable())),
                Named.of("fails", request -> CompletableFuture.failedStage(new IOException())),
                Named.of("answers null", request -> completedFuture(null)),
                Named.of("gives no stage", request -> null),
                Named.of("throws", request -> {
                    throw new IllegalStateException();
                }));
    }

    @ParameterizedTest
    @MethodSource("outages")
    void outageRejectsWaitersAndNewcomersAndCostsNoCapacity(
            Function<PermitStore.Request, CompletionStage<Claim>> outage) {
        AtomicBoolean down = new AtomicBoolean(true);
        PermitStore healthy = permits.storeWithoutHints();
        ConcurrencyLimiter limiter =
                node(InMemoryPermits.answering(request -> down.get() ? outage.apply(request) : healthy.claim(request)));
        limiter.setMaxConcurrent(0);
        List<CompletableFuture<Permit>> waiters =
                List.of(limiter.acquireAsync(), limiter.forKey("a").acquireAsync());

        try (CapturedLog quiet = Limiters.captureLog()) {
            limiter.setMaxConcurrent(1);
            waiters.forEach(Outcomes::rejectionOf);
            rejectionOf(limiter.forKey("a")::acquire);
        }

        assertThat(limiter.stats().rejected(Reason.UNAVAILABLE)).isEqualTo(3);
        assertThat(limiter.stats().admitted()).isZero();
        down.set(false);
        Leaks.assertRoomFor(1, limiter.forKey("a"));
        Leaks.assertNone(limiter);
    }

    @Test
    void releaseThatThrowsIsLoggedAndTheLocalPermitComesBack() {
        ConcurrencyLimiter limiter = node(InMemoryPermits.answering(request -> completedFuture(Claim.granted(() -> {
            throw new IllegalStateException("release failed");
        }))));

        try (CapturedLog log = Limiters.captureLog()) {
            limiter.run(() -> {});

            assertThat(log.lines()).singleElement().asString().contains("release failed");
            Leaks.assertNone(limiter);
        }
    }
}
