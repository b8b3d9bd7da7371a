package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.Outcomes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class QueueOrderTest {

    @Test
    void fairServesBlockingAndAsyncCallsInOrderOfArrival() {
        assertThat(orderOfService(QueueOrder.FAIR)).containsExactly(0, 1, 2, 3, 4, 5);
    }

    @Test
    void newestFirstServesThemInReverse() {
        assertThat(orderOfService(QueueOrder.NEWEST_FIRST)).containsExactly(5, 4, 3, 2, 1, 0);
    }

    @Test
    void unfairServesThemAll() {
        assertThat(orderOfService(QueueOrder.UNFAIR)).containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5);
    }

    private static List<Integer> orderOfService(QueueOrder order) {
        ConcurrencyLimiter limiter =
                limiter(1, 6).queueOrder(order).maxConcurrentPerKey(3).build();
        List<Integer> served = new CopyOnWriteArrayList<>();
        List<CompletableFuture<Boolean>> calls = new ArrayList<>();
        try (Permit held = limiter.acquire()) {
            for (int i = 0; i < 6; i++) {
                int arrival = i;
                Limiter view = i % 3 == 0 ? limiter : limiter.forKey(i % 3);
                calls.add(
                        i % 2 == 0
                                ? view.callAsync(() -> completedFuture(served.add(arrival)))
                                : Caller.queued(limiter, () -> view.call(() -> served.add(arrival)))
                                        .result());
            }
        }
        calls.forEach(Outcomes::resultOf);
        Leaks.assertNone(limiter);
        return served;
    }

    @Test
    void tryAcquireDoesNotOvertakeAFairWaiterThatIsStillWakingUp() {
        ConcurrencyLimiter limiter = limiter(1, 1).build();
        Permit held = limiter.acquire();
        Caller<Permit> waiter = Caller.queued(limiter, limiter::acquire);

        held.close();

        assertThat(limiter.tryAcquire()).isEmpty();
        waiter.get().close();
        Leaks.assertNone(limiter);
    }

    @Test
    void newcomerToAFullNewestFirstQueueEvictsOnlyTheOldest() {
        ConcurrencyLimiter limiter =
                limiter(0, 2).queueOrder(QueueOrder.NEWEST_FIRST).build();
        Caller<Permit> oldest = Caller.queued(limiter, limiter::acquire);
        CompletableFuture<Permit> middle = limiter.acquireAsync();

        CompletableFuture<Permit> newest = limiter.acquireAsync();

        assertThat(oldest.rejection().reason()).isEqualTo(Reason.EVICTED);
        assertThat(limiter.stats().rejected()).isOne();
        limiter.setMaxConcurrent(2);
        resultOf(middle).close();
        resultOf(newest).close();
        Leaks.assertNone(limiter);
    }

    @Test
    void callThatWillNotWaitEvictsNobody() {
        ConcurrencyLimiter limiter =
                limiter(0, 1).queueOrder(QueueOrder.NEWEST_FIRST).build();
        CompletableFuture<Permit> waiter = limiter.acquireAsync();

        assertThat(limiter.tryAcquire()).isEmpty();
        Caller<Permit> interrupted = Caller.start(() -> {
            Thread.currentThread().interrupt();
            return limiter.acquire();
        });
        assertThat(interrupted.rejection().reason()).isEqualTo(Reason.INTERRUPTED);
        limiter.setQueueSize(0);
        assertThat(rejectionOf(limiter::acquire).reason()).isEqualTo(Reason.FULL);

        limiter.setMaxConcurrent(1);
        resultOf(waiter).close();
        Leaks.assertNone(limiter);
    }
}
