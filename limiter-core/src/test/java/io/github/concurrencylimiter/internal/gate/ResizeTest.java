package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.testing.Limiters.hold;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.Leaks;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ResizeTest {

    @ParameterizedTest
    @EnumSource
    void growingAdmitsWaitersBeforeTheSetterReturns(QueueOrder order) {
        ConcurrencyLimiter limiter = limiter(0, 3).queueOrder(order).build();
        List<Caller<Permit>> waiters = Stream.generate(() -> Caller.queued(limiter, limiter::acquire))
                .limit(3)
                .toList();

        limiter.setMaxConcurrent(2);

        assertThat(limiter.stats().running()).isEqualTo(2);
        assertThat(limiter.stats().waiting()).isOne();
        limiter.setMaxConcurrent(3);
        waiters.forEach(waiter -> waiter.get().close());
        assertThat(limiter.stats().admitted()).isEqualTo(3);
        Leaks.assertNone(limiter);
    }

    @ParameterizedTest
    @EnumSource
    void afterShrinkingFromTenToTwoNobodyEntersUntilFewerThanTwoRun(QueueOrder order) {
        ConcurrencyLimiter limiter = limiter(10, 1).queueOrder(order).build();
        List<Permit> running = hold(10, limiter);
        CompletableFuture<Permit> waiter = limiter.acquireAsync();

        limiter.setMaxConcurrent(2);

        assertThat(limiter.stats().running()).isEqualTo(10);
        for (Permit permit : running.subList(0, 8)) {
            permit.close();
            assertThat(limiter.tryAcquire()).isEmpty();
            assertThat(limiter.stats().waiting()).isOne();
        }
        running.get(8).close();
        resultOf(waiter).close();
        running.get(9).close();
        Leaks.assertNone(limiter);
    }

    @Test
    void waitersKeepTheirPlacesWhenTheQueueShrinks() {
        ConcurrencyLimiter limiter = limiter(0, 3).build();
        List<CompletableFuture<Permit>> waiters =
                Stream.generate(limiter::acquireAsync).limit(3).toList();

        limiter.setQueueSize(1);

        assertThat(limiter.stats().waiting()).isEqualTo(3);
        assertThat(rejectionOf(limiter::acquire).reason()).isEqualTo(Reason.FULL);
        limiter.setMaxConcurrent(1);
        waiters.forEach(waiter -> resultOf(waiter).close());
        Leaks.assertNone(limiter);
    }

    @Test
    void newTimeoutAppliesOnlyToNewWaiters() {
        ConcurrencyLimiter limiter = limiter(0, 4).build();
        Caller<Permit> blocked = Caller.queued(limiter, limiter::acquire);
        CompletableFuture<Permit> async = limiter.acquireAsync();

        limiter.setQueueTimeout(Duration.ofMillis(1));

        assertThat(rejectionOf(limiter::acquire).reason()).isEqualTo(Reason.TIMEOUT);
        assertThat(rejectionOf(limiter.acquireAsync()).reason()).isEqualTo(Reason.TIMEOUT);
        limiter.setMaxConcurrent(2);
        blocked.get().close();
        resultOf(async).close();
        Leaks.assertNone(limiter);
    }

    @Test
    void statsShowTheNewSettingsAndEarlierStatsDoNotChange() {
        ConcurrencyLimiter limiter = limiter(1, 2).build();
        LimiterStats before = limiter.stats();

        limiter.setMaxConcurrent(3);
        limiter.setQueueSize(4);
        limiter.setQueueTimeout(Duration.ofSeconds(5));

        LimiterStats after = limiter.stats();
        assertThat(List.of(after.limit(), after.maxConcurrent(), after.queueSize()))
                .containsExactly(3, 3, 4);
        assertThat(after.queueTimeout()).hasSeconds(5);
        assertThat(after.admitted()).isZero();
        assertThat(before.limit()).isOne();
        Leaks.assertNone(limiter);
    }
}
