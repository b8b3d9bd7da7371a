package io.github.concurrencylimiter.internal.call;

import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.failureOf;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.spi.PermitStore;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.InMemoryPermits;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.ManualExecutor;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CallContextTest {

    private static final CallContext HIGH = CallContext.empty().withPriority(Priority.HIGH);
    private static final CallContext ACME = CallContext.empty().withTenant("acme");

    /** Each way to make a call that cannot wait, and to learn why it was rejected. */
    enum Kind {
        CALL(limiter -> rejectionOf(() -> limiter.call(() -> "ran"))),
        ASYNC(limiter -> rejectionOf(limiter.callAsync(() -> completedFuture("ran")))),
        ACQUIRE(limiter -> rejectionOf(limiter::acquire)),
        ACQUIRE_ASYNC(limiter -> rejectionOf(limiter.acquireAsync()));

        @SuppressWarnings("ImmutableEnumChecker")
        final Function<Limiter, Rejection> rejected;

        Kind(Function<Limiter, Rejection> rejected) {
            this.rejected = rejected;
        }
    }

    @AfterEach
    void noContextIsLeft() {
        assertThat(CallScope.current()).isSameAs(CallScope.empty());
    }

    @Test
    void futureThatCallersShareGivesNoneTheContextOfAnother() {
        ConcurrencyLimiter limiter = limiter(2, 0).build();
        CompletableFuture<String> shared = new CompletableFuture<>();
        Limiter.Task<CompletableFuture<CallContext>, RuntimeException> chain =
                () -> limiter.callAsync(() -> shared).thenApply(token -> CallContext.current());
        CompletableFuture<CallContext> own = ACME.call(chain);
        CompletableFuture<CallContext> other = HIGH.call(chain);

        ACME.run(() -> shared.complete("token"));

        assertThat(resultOf(own)).isEqualTo(ACME);
        assertThat(resultOf(other)).isEqualTo(CallContext.empty());
    }

    @Test
    void emptyContextHasNothingSet() {
        assertThat(CallContext.current()).isEqualTo(CallContext.empty());
        assertThat(CallContext.empty().priority()).isEqualTo(Priority.NORMAL);
        assertThat(CallContext.empty().tenant()).isEmpty();
        assertThat(CallContext.empty().timeLeft()).isEmpty();
    }

    @Test
    void innerContextReplacesTheOuterOneUntilItEndsOrThrows() {
        HIGH.run(() -> {
            assertThat(ACME.<CallContext, RuntimeException>call(CallContext::current))
                    .isEqualTo(ACME);
            assertThatThrownBy(() -> ACME.run(() -> {
                        throw new IOException();
                    }))
                    .isInstanceOf(IOException.class);
            assertThat(CallContext.current()).isEqualTo(HIGH);
            assertThat(Caller.start(CallContext::current).get()).isEqualTo(CallContext.empty());
        });
    }

    @Test
    void earlierDeadlineHoldsUntilItIsDropped() {
        CallContext hour = ACME.withTimeout(Duration.ofHours(1));

        assertThat(hour.withTimeout(Duration.ofHours(2))).isEqualTo(hour);
        assertThat(hour.withTimeout(Duration.ofSeconds(Long.MAX_VALUE))).isEqualTo(hour);
        assertThat(hour.withTimeout(Duration.ofMinutes(5)).timeLeft().orElseThrow())
                .isBetween(Duration.ofMinutes(4), Duration.ofMinutes(5));
        assertThat(hour.withTimeout(Duration.ofSeconds(Long.MIN_VALUE)).timeLeft())
                .contains(Duration.ZERO);
        assertThat(hour.withoutDeadline()).isEqualTo(ACME);
    }

    @Test
    void textDoesNotShowTheTenant() {
        assertThat(ACME.withPriority(Priority.LOW)).hasToString("CallContext[LOW, with a tenant]");
    }

    @ParameterizedTest
    @EnumSource
    void callTakesTheContextsPriorityUnlessItHasItsOwn(Kind kind) {
        ConcurrencyLimiter full = limiter(0, 0).build();

        HIGH.run(() -> {
            assertThat(kind.rejected.apply(full).priority()).isEqualTo(Priority.HIGH);
            assertThat(kind.rejected.apply(full.withPriority(Priority.NORMAL)).priority())
                    .isEqualTo(Priority.NORMAL);
            assertThat(kind.rejected.apply(full.within(CallScope.empty())).priority())
                    .isEqualTo(Priority.NORMAL);
        });
        assertThat(kind.rejected
                        .apply(full.within(CallScope.empty().with(HIGH)))
                        .priority())
                .isEqualTo(Priority.HIGH);
    }

    @ParameterizedTest
    @EnumSource
    void tenantIsTheKeyOfACallWithNone(Kind kind) {
        ConcurrencyLimiter limiter = limiter(2, 0).maxConcurrentPerKey(1).build();

        try (Permit held = limiter.forKey("acme").acquire()) {
            ACME.run(() -> {
                assertThat(kind.rejected.apply(limiter).reason()).isEqualTo(Reason.KEY_FULL);
                limiter.forKey("other").run(() -> {});
            });
        }
        Leaks.assertNone(limiter);
    }

    @ParameterizedTest
    @EnumSource
    void noCallWaitsPastTheDeadline(Kind kind) {
        ConcurrencyLimiter full = limiter(0, 1).build();

        CallContext.empty().withTimeout(Duration.ofMillis(20)).run(() -> {
            assertThat(kind.rejected.apply(full).reason()).isIn(Reason.TIMEOUT, Reason.FULL);
            eventually()
                    .pollInSameThread()
                    .until(() -> CallContext.current().timeLeft().orElseThrow().isZero());
            assertThat(kind.rejected.apply(full).reason()).isEqualTo(Reason.FULL);
        });
        CallContext.empty()
                .withTimeout(Duration.ofHours(1))
                .run(() -> assertThat(kind.rejected
                                .apply(full.withMaxWait(Duration.ofMillis(1)))
                                .reason())
                        .isEqualTo(Reason.TIMEOUT));
        Leaks.assertNone(full);
    }

    @Test
    void callThatNeedNotWaitRunsAfterTheDeadline() {
        ConcurrencyLimiter limiter = limiter(1, 1).build();

        CallContext.empty().withTimeout(Duration.ZERO).run(() -> limiter.run(() -> {}));

        assertThat(limiter.stats().admitted()).isOne();
    }

    @Test
    void ownPriorityReachesTheCallsInsideButAKeyDoesNot() {
        Limiter checkout = limiter(1, 0)
                .maxConcurrentPerKey(1)
                .build()
                .withPriority(Priority.HIGH)
                .forKey("model");

        assertThat(checkout.<CallContext, RuntimeException>call(CallContext::current))
                .isEqualTo(HIGH);
        assertThat(resultOf(ACME.call(() -> checkout.callAsync(() -> completedFuture(CallContext.current())))))
                .isEqualTo(ACME.withPriority(Priority.HIGH));
    }

    @Test
    void whatALimiterCannotHonourIsPassedOverButPassedOn() {
        ConcurrencyLimiter unfair = limiter(1, 0).queueOrder(QueueOrder.UNFAIR).build();
        CallContext both = HIGH.withTenant("acme");

        both.run(() -> unfair.run(() -> {
            assertThat(CallContext.current()).isEqualTo(both);
            assertThat(rejectionOf(unfair::acquire).priority()).isEqualTo(Priority.NORMAL);
        }));
        Leaks.assertNone(unfair);
    }

    @Test
    void tenantThatAStoreCannotShareIsPassedOver() {
        PermitStore real = new InMemoryPermits().store();
        PermitStore ofNoKeys = (PermitStore) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {PermitStore.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("keyOf")) {
                        throw new IllegalArgumentException("It has no stable text");
                    }
                    return method.invoke(real, arguments);
                });
        ConcurrencyLimiter limiter =
                limiter(2, 0).maxConcurrentPerKey(1).permitStore(ofNoKeys).build();

        ACME.run(() -> Leaks.assertRoomFor(2, limiter));
    }

    @Test
    void contextFollowsAnAsyncCallThroughItsWaitAndStaysOffTheThread() {
        ManualExecutor resume = new ManualExecutor();
        ConcurrencyLimiter limiter = limiter(0, 2).resumeOn(resume).build();
        Function<Limiter, CompletableFuture<List<Object>>> call = view -> view.callAsync(
                () -> completedFuture(List.of("ran", CallContext.current())),
                rejection -> completedFuture(List.of(rejection.reason(), CallContext.current())));
        CompletableFuture<List<Object>> plain = call.apply(limiter);
        CompletableFuture<List<Object>> evicted = ACME.call(() -> call.apply(limiter));
        CompletableFuture<List<Object>> high = HIGH.call(() -> call.apply(limiter));

        limiter.setMaxConcurrent(1);
        CallContext other = CallContext.empty().withTenant("of the resuming thread");
        other.run(() -> {
            resume.runAll();
            assertThat(CallContext.current()).isEqualTo(other);
        });

        assertThat(resultOf(high)).containsExactly("ran", HIGH);
        assertThat(resultOf(plain)).containsExactly("ran", CallContext.empty());
        assertThat(resultOf(evicted)).containsExactly(Reason.EVICTED, ACME);
        Leaks.assertNone(limiter);
    }

    @Test
    void tenantThatThrowsFailsAnAsyncCallsFuture() {
        ConcurrencyLimiter limiter = limiter(1, 0).maxConcurrentPerKey(1).build();
        Object broken = new Object() {
            @Override
            public boolean equals(Object other) {
                return this == other;
            }

            @Override
            public int hashCode() {
                throw new UnsupportedOperationException();
            }
        };

        assertThat(failureOf(CallContext.empty().withTenant(broken).call(limiter::acquireAsync)))
                .isInstanceOf(UnsupportedOperationException.class);
        Leaks.assertNone(limiter);
    }

    @Test
    void entriesCloseInAnyOrderAndOnAnyThread() {
        CallScope.Entry outer = CallScope.empty().with(HIGH).enter();
        CallScope.Entry inner = CallScope.empty().with(ACME).enter();

        outer.close();
        assertThat(CallContext.current()).isEqualTo(ACME);
        resultOf(CompletableFuture.runAsync(inner::close));

        assertThat(CallContext.current()).isEqualTo(CallContext.empty());
    }
}
