package io.github.concurrencylimiter.internal.call;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.InMemoryPermits;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.ManualExecutor;
import io.github.concurrencylimiter.testing.ManualTimer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A borrower waits for its key's share, unless that might be a wait for itself. */
class ShareWaitTest {

    private final ManualExecutor resume = new ManualExecutor();
    private ConcurrencyLimiter limiter = builder().build();

    private ConcurrencyLimiter.Builder builder() {
        return limiter(3, 5).maxConcurrentPerKey(1).queueSizePerKey(2).resumeOn(resume);
    }

    @AfterEach
    void nothingLeaked() {
        Leaks.assertIdle(limiter::stats);
        assertThat(limiter.topKeys(9)).isEmpty();
    }

    private Limiter inside(Permit holder, String key) {
        return limiter.within(CallScope.empty().inside(holder)).forKey(key);
    }

    private Permit resumed(CompletableFuture<Permit> waiter) {
        resume.runAll();
        assertThat(waiter).isCompleted();
        return waiter.join();
    }

    @ParameterizedTest
    @EnumSource
    void everyKindOfBorrowerWaitsAndTakesNoSecondPermit(QueueOrder order) {
        limiter = builder().queueOrder(order).build();
        Permit other = limiter.forKey("host").acquire();
        try (Permit first = limiter.acquire();
                Permit second = limiter.forKey("tenant").acquire()) {
            Caller<Permit> blocking = Caller.queued(limiter, inside(first, "host")::acquire);
            CompletableFuture<Integer> async = inside(second, "host")
                    .callAsync(() -> completedFuture(limiter.stats().running()));
            assertThat(async).isNotDone();

            other.close();
            blocking.get().close();
            resume.runAll();

            assertThat(resultOf(async)).isEqualTo(2);
            assertThat(limiter.stats().admitted()).isEqualTo(3);
        }
    }

    @Test
    void borrowerPassesThoseWhoWaitForThePermitThatItHolds() {
        limiter.setMaxConcurrent(2);
        try (Permit first = limiter.acquire();
                Permit second = limiter.acquire()) {
            Permit other = inside(first, "host").acquire();
            Limiter important = limiter.withPriority(Priority.HIGH);
            CompletableFuture<Permit> unkeyed = important.acquireAsync();
            CompletableFuture<Permit> ofHost = important.forKey("host").acquireAsync();
            CompletableFuture<Permit> borrower = inside(second, "host").acquireAsync();

            other.close();

            resumed(borrower).close();
            unkeyed.cancel(false);
            ofHost.cancel(false);
        }
    }

    @Test
    void borrowersGoByPriorityAndKeepTheKeysQueueSize() {
        limiter.setMaxConcurrent(5);
        Permit other = limiter.forKey("host").acquire();
        try (Permit a = limiter.acquire();
                Permit b = limiter.acquire();
                Permit c = limiter.acquire()) {
            CompletableFuture<Permit> oldest = inside(a, "host").acquireAsync();
            CompletableFuture<Permit> newest = inside(b, "host").acquireAsync();
            assertThat(rejectionOf(inside(c, "host").acquireAsync()).reason()).isEqualTo(Reason.KEY_FULL);
            CompletableFuture<Permit> important =
                    inside(c, "host").withPriority(Priority.HIGH).acquireAsync();

            other.close();

            resumed(important).close();
            resumed(oldest).close();
            assertThat(rejectionOf(newest).reason()).isEqualTo(Reason.EVICTED);
        }
    }

    @Test
    void cancelledBorrowerFreesItsPlaceAndTheLoanBeforeItsCallbacksRun() {
        try (Permit other = limiter.forKey("host").acquire();
                Permit another = limiter.acquire();
                Permit holder = limiter.acquire()) {
            CompletableFuture<Permit> borrower = inside(holder, "host").acquireAsync();
            CompletableFuture<Permit> retry = borrower.exceptionally(failure -> {
                assertThat(limiter.stats().waiting()).isZero();
                return inside(holder, "mirror").tryAcquire().orElseThrow();
            });

            borrower.cancel(false);

            resultOf(retry).close();
            assertThat(limiter.stats().cancelled()).isOne();
        }
    }

    @Test
    void waitsForTheLoanAndForTheShareHaveOneTimeout() {
        ManualTimer timer = new ManualTimer();
        limiter = timer.timing(builder()).queueTimeout(Duration.ofNanos(100)).build();
        try (Permit other = limiter.forKey("host").acquire();
                Permit holder = limiter.acquire()) {
            Permit sibling = inside(holder, "mirror").acquire();
            CompletableFuture<Permit> borrower = inside(holder, "host").acquireAsync();
            timer.advance(60);
            sibling.close();
            resume.runAll();

            timer.advance(39);
            resume.runAll();
            assertThat(borrower).isNotDone();
            timer.advance(1);
            resume.runAll();

            assertThat(rejectionOf(borrower).reason()).isEqualTo(Reason.TIMEOUT);
        }
    }

    @Test
    void borrowerThatMayNotWaitDoesNot() {
        try (Permit other = limiter.forKey("host").acquire();
                Permit holder = limiter.acquire()) {
            Limiter host = inside(holder, "host");

            assertThat(host.tryAcquire()).isEmpty();
            assertThat(rejectionOf(host.withMaxWait(Duration.ZERO).acquireAsync())
                            .reason())
                    .isEqualTo(Reason.KEY_FULL);
        }
    }

    @Test
    void borrowerNeverWaitsForAShareThatACallAroundItHolds() {
        try (Permit outer = limiter.forKey("host").acquire();
                Permit lent = inside(outer, "host").acquire();
                Permit middle = inside(outer, "mirror").acquire()) {
            Limiter inner = limiter.within(CallScope.empty().inside(outer).inside(middle));

            assertThat(rejectionOf(inner.forKey("host").acquireAsync()).reason())
                    .isEqualTo(Reason.KEY_FULL);
        }
    }

    @Test
    void borrowersNeverWaitForEachOthersShares() {
        try (Permit alice = limiter.forKey("alice").acquire();
                Permit bob = limiter.forKey("bob").acquire()) {
            Permit carol = limiter.forKey("carol").acquire();
            CompletableFuture<Permit> first = inside(alice, "bob").acquireAsync();
            CompletableFuture<Permit> second = inside(bob, "carol").acquireAsync();

            assertThat(rejectionOf(inside(carol, "alice").acquireAsync()).reason())
                    .isEqualTo(Reason.KEY_FULL);

            assertThat(first.cancel(false)).isTrue();
            CompletableFuture<Permit> third = inside(carol, "alice").acquireAsync();
            assertThat(third.cancel(false)).isTrue();
            carol.close();
            resumed(second).close();
        }
    }

    @Test
    void waiterBehindABorrowerKeepsItsTurnWhileTheStoreIsAsked() {
        limiter = builder()
                .maxConcurrent(4)
                .maxConcurrentPerKey(3)
                .permitStore(new InMemoryPermits().store(resume))
                .build();
        Permit other = resumed(limiter.forKey("host").withWeight(3).acquireAsync());
        try (Permit holder = resumed(limiter.acquireAsync())) {
            CompletableFuture<Permit> borrower = inside(holder, "host").acquireAsync();
            CompletableFuture<Permit> important = limiter.forKey("host")
                    .withWeight(2)
                    .withPriority(Priority.HIGH)
                    .acquireAsync();
            CompletableFuture<Permit> stranger = limiter.withWeight(2).acquireAsync();
            resume.runAll();

            other.close();
            resume.runAll();

            assertThat(stranger.cancel(false)).isTrue();
            resumed(important).close();
            resumed(borrower).close();
        }
    }

    @Test
    void borrowerWaitsForAShareThatAnotherJvmHoldsWhileTheLimitIsFull() {
        InMemoryPermits cluster = new InMemoryPermits();
        limiter = builder().permitStore(cluster.store(resume)).build();
        ConcurrencyLimiter elsewhere = builder().permitStore(cluster.store()).build();
        try (Permit holder = resumed(limiter.acquireAsync());
                Permit first = elsewhere.acquire();
                Permit second = elsewhere.acquire()) {
            Permit other = elsewhere
                    .within(CallScope.empty().inside(first))
                    .forKey("host")
                    .acquire();
            CompletableFuture<Permit> stranger = limiter.acquireAsync();
            resume.runAll();
            CompletableFuture<Permit> borrower = inside(holder, "host").acquireAsync();
            resume.runAll();
            assertThat(borrower).isNotDone();

            other.close();

            resumed(borrower).close();
            stranger.cancel(false);
        }
        resume.runAll();
        assertThat(cluster.unreleased()).isZero();
    }
}
