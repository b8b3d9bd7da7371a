package io.github.concurrencylimiter.internal.call;

import static io.github.concurrencylimiter.Priority.HIGH;
import static io.github.concurrencylimiter.Priority.LOW;
import static io.github.concurrencylimiter.Priority.NORMAL;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.failureOf;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Holder;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.InMemoryPermits;
import io.github.concurrencylimiter.testing.Leaks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** How views combine, and the views and settings that a limiter refuses because it could not honour them. */
class ViewTest {

    @Test
    void optionsCombineInAnyOrder() {
        List<UnaryOperator<Limiter>> options = new ArrayList<>(List.of(
                view -> view.forKey("a"),
                view -> view.withPriority(HIGH),
                view -> view.withWeight(2),
                view -> view.withMaxWait(Duration.ZERO),
                view -> view.withOrigin("export")));
        ConcurrencyLimiter limiter =
                limiter(10, 10).maxConcurrentPerKey(3).trackHolders(true).build();

        // Each option is applied both before and after each other one.
        for (int turn = 0; turn < options.size(); turn++) {
            Collections.rotate(options, 1);
            Limiter view = limiter;
            for (UnaryOperator<Limiter> option : options) {
                view = option.apply(view);
            }
            Permit held = view.acquire();
            Rejection second = rejectionOf(view.acquireAsync());

            assertThat(limiter.stats().running()).isEqualTo(2);
            assertThat(limiter.holders()).extracting(Holder::origin).containsExactly("export");
            assertThat(List.of(second.reason(), second.priority())).isEqualTo(List.of(Reason.KEY_FULL, HIGH));
            held.close();
        }
        Leaks.assertNone(limiter);
    }

    @Test
    void laterOfTwoOfAKindWins() {
        ConcurrencyLimiter limiter =
                limiter(10, 10).maxConcurrentPerKey(2).trackHolders(true).build();
        Limiter earlier = limiter.forKey("a")
                .withPriority(HIGH)
                .withWeight(1)
                .withMaxWait(Duration.ZERO)
                .withOrigin("earlier");
        Limiter later = earlier.forKey("b")
                .withPriority(LOW)
                .withWeight(2)
                .withMaxWait(Duration.ofHours(1))
                .withOrigin("later");

        Permit held = later.acquire();
        CompletableFuture<Permit> queued = later.acquireAsync();

        assertThat(limiter.holders()).extracting(Holder::origin).containsExactly("later");
        assertThat(queued).isNotDone();
        assertThat(later.tryAcquire()).isEmpty();
        assertThat(limiter.stats().rejected(LOW)).isOne();
        Leaks.assertRoomFor(2, earlier);
        held.close();
        resultOf(queued).close();
        Leaks.assertNone(limiter);
    }

    @Test
    void nestedCallSharesTheOuterPermitsWhateverItsOptions() {
        ConcurrencyLimiter limiter =
                limiter(3, 0).reserve(HIGH, 1).trackHolders(true).build();
        Limiter inner = limiter.withPriority(LOW).withWeight(3).withOrigin("inner");

        limiter.withWeight(2)
                .withOrigin("outer")
                .run(() -> inner.run(() -> {
                    assertThat(inner.isHeldByCurrentThread()).isTrue();
                    assertThat(limiter.stats().running()).isEqualTo(2);
                    assertThat(limiter.holders()).extracting(Holder::origin).containsExactly("outer");
                }));

        assertThat(limiter.isHeldByCurrentThread()).isFalse();
        assertThat(limiter.stats().admitted()).isOne();
        Leaks.assertRoomFor(3, limiter.withPriority(HIGH));
    }

    @Test
    void whatKeyShareThrowsReachesEveryKindOfCallerAndIsNotCounted() {
        RuntimeException unknownPlan = new IllegalStateException("no such plan");
        ConcurrencyLimiter limiter = limiter(1, 1)
                .maxConcurrentPerKey(1)
                .keyShare(key -> {
                    throw unknownPlan;
                })
                .build();
        Limiter view = limiter.forKey("a");

        assertThat(List.of(
                        catchThrowable(() -> view.call(() -> "ran", rejection -> "fell back")),
                        catchThrowable(view::acquire),
                        catchThrowable(view::tryAcquire),
                        failureOf(view.acquireAsync()),
                        failureOf(view.callAsync(
                                () -> completedFuture("ran"), rejection -> completedFuture("fell back")))))
                .containsOnly(unknownPlan);

        LimiterStats stats = limiter.stats();
        assertThat(stats.admitted() + stats.rejected() + stats.cancelled()).isZero();
        Leaks.assertNone(limiter);
    }

    @Test
    void negativeKeyShareIsAnErrorOfThatCall() {
        ConcurrencyLimiter limiter =
                limiter(1, 1).maxConcurrentPerKey(1).keyShare(key -> -1).build();

        assertInvalid(limiter.forKey("a")::acquire, "keyShare", "-1");
        Leaks.assertNone(limiter);
    }

    @Test
    void badOptionThrowsWhenTheViewIsMade() {
        ConcurrencyLimiter limiter = limiter(1, 1).build();

        assertInvalid(() -> limiter.withWeight(0), "weight must be at least 1, but is 0");
        assertInvalid(() -> limiter.withPriority(null), "priority", "null");
        assertInvalid(() -> limiter.withMaxWait(null), "maxWait", "null");
        assertInvalid(() -> limiter.withOrigin(null), "origin", "null");
    }

    @Test
    void viewThatItsLimiterCannotHonourThrowsWhenItIsMade() {
        ConcurrencyLimiter unfair = limiter(5, 1).queueOrder(QueueOrder.UNFAIR).build();

        assertUnsupported(() -> unfair.withPriority(HIGH), "UNFAIR", "HIGH");
        assertUnsupported(() -> unfair.withWeight(2).withPriority(LOW), "UNFAIR", "LOW");
        assertUnsupported(() -> unfair.withWeight(2).forKey("a"), "maxConcurrentPerKey", "ROUND_ROBIN");
    }

    @Test
    void everyLimiterHonoursTheDefaultsByName() {
        for (ConcurrencyLimiter.Builder builder :
                List.of(limiter(5, 1).queueOrder(QueueOrder.UNFAIR), adaptive(), inStore())) {
            assertThat(builder.build().withPriority(NORMAL).withWeight(1).call(() -> "ran"))
                    .isEqualTo("ran");
        }
    }

    @Test
    void reservesThatCannotWorkAreRefused() {
        assertInvalid(
                limiter(5, 0).reserve(HIGH, 2).reserve(NORMAL, 3)::build, "maxConcurrent", "reserves (5 together)");
        assertInvalid(limiter(5, 0).reserve(HIGH, Integer.MAX_VALUE).reserve(NORMAL, 2)::build, "reserves");
        assertInvalid(adaptive().minConcurrent(2).reserve(HIGH, 2)::build, "minConcurrent", "reserves");
        assertInvalid(limiter(5, 0).queueOrder(QueueOrder.UNFAIR).reserve(HIGH, 1)::build, "reserve", "UNFAIR");
        assertInvalid(() -> limiter(5, 0).reserve(LOW, 1), "LOW");
        assertInvalid(() -> limiter(5, 0).reserve(HIGH, -1), "HIGH", "-1");
    }

    @Test
    void limitCanShrinkToZeroButNotIntoTheReserves() {
        ConcurrencyLimiter limiter = limiter(5, 0).reserve(HIGH, 2).build();

        assertInvalid(() -> limiter.setMaxConcurrent(2), "maxConcurrent", "reserves");
        Leaks.assertRoomFor(3, limiter);
        limiter.setMaxConcurrent(0);
        Leaks.assertRoomFor(0, limiter.withPriority(HIGH));
    }

    @Test
    void adaptiveLimitCountsWeightsAndServesOneAboveItsLimit() {
        ConcurrencyLimiter limiter =
                limiter(5, 1).adaptive(true).minConcurrent(5).build();

        Permit heavy = limiter.withWeight(3).acquire();
        Leaks.assertRoomFor(2, limiter);
        CompletableFuture<Permit> tooHeavy = limiter.withWeight(50).acquireAsync();
        assertThat(tooHeavy).isNotDone();
        heavy.close();

        try (Permit all = resultOf(tooHeavy)) {
            assertThat(limiter.stats().running()).isEqualTo(5);
        }
        Leaks.assertNone(limiter);
    }

    @Test
    void adaptiveLimitKeepsItsReserve() {
        ConcurrencyLimiter limiter =
                adaptive().minConcurrent(5).reserve(HIGH, 2).build();

        Leaks.assertRoomFor(3, limiter);
        Leaks.assertRoomFor(5, limiter.withPriority(HIGH));
    }

    @Test
    void otherSettingsThatCannotWorkAreRefused() {
        assertInvalid(limiter(5, 0).keyShare(key -> 1)::build, "keyShare", "maxConcurrentPerKey");
        assertInvalid(adaptive().observeOnly(true)::build, "observeOnly", "adaptive");
        assertInvalid(() -> adaptive().build().setObserveOnly(true), "observeOnly", "adaptive");
        assertInvalid(() -> limiter(5, 0).warnIfHeldFor(Duration.ZERO), "warnIfHeldFor");
    }

    private static ConcurrencyLimiter.Builder adaptive() {
        return limiter(5, 0).adaptive(true);
    }

    private static ConcurrencyLimiter.Builder inStore() {
        return limiter(5, 0).permitStore(new InMemoryPermits().store());
    }

    private static void assertInvalid(Runnable mistake, String... words) {
        assertThatIllegalArgumentException()
                .isThrownBy(mistake::run)
                .withMessageStartingWith("Limiter 'orders'")
                .withMessageContainingAll(words);
    }

    private static void assertUnsupported(Runnable mistake, String... words) {
        assertThatIllegalStateException()
                .isThrownBy(mistake::run)
                .withMessageStartingWith("Limiter 'orders'")
                .withMessageContainingAll(words);
    }
}
