package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.testing.Limiters.hold;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.Outcomes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class KeyTest {

    @ParameterizedTest(name = "queue {0}, key queue {1}: {2} may wait")
    @CsvSource({"10,,2", "1,,1", "0,,0", "10,5,5", "10,0,0"})
    void keyRunsItsShareAndQueuesItsKeyQueue(int queueSize, Integer queueSizePerKey, int mayWait) {
        ConcurrencyLimiter.Builder builder = limiter(10, 3).maxConcurrentPerKey(2);
        ConcurrencyLimiter limiter =
                (queueSizePerKey == null ? builder : builder.queueSizePerKey(queueSizePerKey)).build();
        limiter.setQueueSize(queueSize);

        List<CompletableFuture<Permit>> calls =
                Stream.generate(limiter.forKey("a")::acquireAsync).limit(10).toList();

        assertThat(limiter.stats().running()).isEqualTo(2);
        assertThat(limiter.stats().waiting()).isEqualTo(mayWait);
        assertThat(limiter.stats().rejected(Reason.KEY_FULL)).isEqualTo(8 - mayWait);
        calls.subList(0, 2 + mayWait).forEach(call -> resultOf(call).close());
        Leaks.assertRoomFor(2, limiter.forKey("a"));
        Leaks.assertNone(limiter);
    }

    @Test
    void sharesStayInsideTheLimitersTotal() {
        ConcurrencyLimiter limiter = limiter(3, 0).maxConcurrentPerKey(2).build();
        List<Permit> held = hold(2, limiter.forKey("a"));

        Leaks.assertRoomFor(1, limiter.forKey("b"));

        assertThat(limiter.stats().rejected(Reason.FULL)).isOne();
        held.forEach(Permit::close);
        Leaks.assertNone(limiter);
    }

    @ParameterizedTest
    @EnumSource
    void waiterHeldBackByItsKeyHoldsBackNoOtherKey(QueueOrder order) {
        ConcurrencyLimiter limiter = limiter(2, 3)
                .queueOrder(order)
                .maxConcurrentPerKey(1)
                .queueSizePerKey(2)
                .build();
        Permit noisy = limiter.forKey("noisy").acquire();
        CompletableFuture<Permit> older = limiter.forKey("noisy").acquireAsync();
        Permit passedOnArrival = limiter.tryAcquire().orElseThrow();
        Caller<Permit> passesInTheQueue = Caller.queued(limiter, limiter.forKey("quiet")::acquire);
        CompletableFuture<Permit> newer = limiter.forKey("noisy").acquireAsync();

        passedOnArrival.close();

        passesInTheQueue.get().close();
        assertThat(limiter.stats().waiting()).isEqualTo(2);
        newer.cancel(false);
        noisy.close();
        resultOf(older).close();
        Leaks.assertNone(limiter);
    }

    @Test
    void keyFullIsCheckedFirstAndNeverEvicts() {
        ConcurrencyLimiter limiter = limiter(1, 1)
                .queueOrder(QueueOrder.NEWEST_FIRST)
                .maxConcurrentPerKey(1)
                .queueSizePerKey(0)
                .build();
        Permit held = limiter.forKey("a").acquire();
        CompletableFuture<Permit> waiter = limiter.forKey("b").acquireAsync();

        assertThat(rejectionOf(limiter.forKey("a")::acquire).reason()).isEqualTo(Reason.KEY_FULL);
        assertThat(rejectionOf(limiter.forKey("b")::acquire).reason()).isEqualTo(Reason.KEY_FULL);

        held.close();
        resultOf(waiter).close();
        Leaks.assertNone(limiter);
    }

    @Test
    void evictingTheOnlyOtherCallOfAKeyKeepsItsShare() {
        ConcurrencyLimiter limiter = limiter(0, 1)
                .queueOrder(QueueOrder.NEWEST_FIRST)
                .maxConcurrentPerKey(1)
                .build();
        CompletableFuture<Permit> evicted = limiter.forKey("a").acquireAsync();
        CompletableFuture<Permit> newcomer = limiter.forKey("a").acquireAsync();
        limiter.setMaxConcurrent(2);

        assertThat(limiter.forKey("a").tryAcquire()).isEmpty();

        assertThat(rejectionOf(evicted).reason()).isEqualTo(Reason.EVICTED);
        resultOf(newcomer).close();
        Leaks.assertNone(limiter);
    }

    @Test
    void keysCompareByEqualsAndNeverAppearInMessages() {
        ConcurrencyLimiter limiter = limiter(2, 0).maxConcurrentPerKey(1).build();
        Limiter sameKey = limiter.forKey(new ArrayList<>(List.of("secret")));

        try (Permit held = limiter.forKey(List.of("secret")).acquire()) {
            assertThat(rejectionOf(sameKey::acquire).message())
                    .isEqualTo("Limiter 'orders' is full for this key: 1 of 2 running, 0 of 0 waiting");
            assertThat(held + " " + sameKey).doesNotContain("secret");
        }

        Leaks.assertNone(limiter);
    }

    @Test
    void keyThatChangesWhileItRunsStrandsNothing() {
        ConcurrencyLimiter limiter = limiter(2, 0).maxConcurrentPerKey(1).build();
        List<String> key = new ArrayList<>(List.of("a"));

        limiter.forKey(key).run(key::clear);

        Leaks.assertRoomFor(1, limiter.forKey(List.of("a")));
        Leaks.assertNone(limiter);
    }

    @Test
    void keyWhoseEqualsThrowsFailsOnlyItsOwnCall() {
        record Broken() {
            @Override
            public boolean equals(Object other) {
                throw new UnsupportedOperationException();
            }

            @Override
            public int hashCode() {
                return 0;
            }
        }
        ConcurrencyLimiter limiter = limiter(2, 0).maxConcurrentPerKey(1).build();

        try (Permit held = limiter.forKey(new Broken()).acquire()) {
            Limiter other = limiter.forKey(new Broken());
            assertThatThrownBy(other::acquire).isInstanceOf(UnsupportedOperationException.class);
            assertThat(Outcomes.failureOf(other.acquireAsync())).isInstanceOf(UnsupportedOperationException.class);
        }

        Leaks.assertNone(limiter);
    }

    /** Such as entities, whose hash is often constant, and which cannot be read once their session has closed. */
    @Test
    void keysThatCanNoLongerBeComparedStillReturnTheirPermits() {
        AtomicBoolean detached = new AtomicBoolean();
        record Entity(int id, AtomicBoolean detached) {
            @Override
            public boolean equals(Object other) {
                if (detached.get()) {
                    throw new IllegalStateException("no session");
                }
                return other instanceof Entity entity && id == entity.id;
            }

            @Override
            public int hashCode() {
                return 0;
            }
        }
        ConcurrencyLimiter limiter = limiter(20, 0).maxConcurrentPerKey(1).build();
        List<Permit> held = IntStream.range(0, 20)
                .mapToObj(id -> limiter.forKey(new Entity(id, detached)).acquire())
                .toList();

        detached.set(true);
        held.forEach(Permit::close);

        // A key that had stayed behind would be compared with this one.
        Leaks.assertRoomFor(1, limiter.forKey(new Entity(0, detached)));
        Leaks.assertNone(limiter);
    }

    @Test
    void whileOneTenantFloodsAllOfAnothersCallsAreAdmitted() {
        ConcurrencyLimiter limiter = limiter(4, 4).maxConcurrentPerKey(2).build();
        CompletableFuture<Boolean> slowWork = new CompletableFuture<>();
        Limiter noisy = limiter.forKey("noisy");
        List<Caller<Boolean>> flood = IntStream.range(0, 3)
                .mapToObj(unused -> Caller.start(() -> {
                    while (!slowWork.isDone()) {
                        noisy.callAsync(() -> slowWork, rejection -> completedFuture(false))
                                .getNow(false);
                    }
                    return true;
                }))
                .toList();
        try {
            Leaks.eventually().until(() -> limiter.stats().rejected() > 0);
            long rejectedBefore = limiter.stats().rejected();

            int calls = 0;
            while (calls++ < 10_000 || limiter.stats().rejected() < rejectedBefore + 10_000) {
                assertThat(limiter.forKey("quiet").callAsync(() -> completedFuture(true)))
                        .isCompletedWithValue(true);
            }

            LimiterStats stats = limiter.stats();
            assertThat(List.of(stats.running(), stats.waiting())).containsExactly(2, 2);
            assertThat(stats.rejected(Reason.FULL)).isZero();
        } finally {
            slowWork.complete(true);
        }
        flood.forEach(Caller::get);
        Leaks.assertNone(limiter);
    }

    @Test
    void nullKeyOrAKeyWithNoShareIsAnError() {
        ConcurrencyLimiter keyed = limiter(1, 0).maxConcurrentPerKey(1).build();
        ConcurrencyLimiter unkeyed = limiter(1, 0).build();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> keyed.forKey(null))
                .withMessage("Limiter 'orders': key must be set, but is null");
        assertThatIllegalStateException()
                .isThrownBy(() -> unkeyed.forKey("a"))
                .withMessageContainingAll("'orders'", "maxConcurrentPerKey");
    }
}
