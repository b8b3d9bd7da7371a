package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static io.github.concurrencylimiter.testing.Limiters.hold;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.Outcomes;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Who runs, who waits and who is rejected, and that the permit always comes back. */
class AdmissionTest {

    @ParameterizedTest
    @EnumSource
    void burstHasTheLimitRunningTheQueueWaitingAndTheRestRejected(QueueOrder order) {
        ConcurrencyLimiter limiter = limiter(3, 5).queueOrder(order).build();
        CompletableFuture<String> work = new CompletableFuture<>();

        List<Caller<String>> burst = Stream.generate(
                        () -> Caller.start(() -> limiter.call(work::join, rejection -> "rejected")))
                .limit(20)
                .toList();

        eventually().until(() -> limiter.stats().rejected() == 12);
        assertThat(limiter.stats().running()).isEqualTo(3);
        assertThat(limiter.stats().waiting()).isEqualTo(5);
        work.complete("ran");
        assertThat(burst.stream().map(Caller::get).filter("ran"::equals)).hasSize(8);
        assertThat(limiter.stats().admitted()).isEqualTo(8);
        assertThat(limiter.stats().rejected()).isEqualTo(12);
        Leaks.assertNone(limiter);
    }

    @ParameterizedTest
    @EnumSource
    void everyFreedPermitGoesToAWaiter(QueueOrder order) {
        ConcurrencyLimiter limiter = limiter(3, 3).queueOrder(order).build();
        List<Permit> held = hold(3, limiter);
        List<Caller<Permit>> waiters = Stream.generate(() -> Caller.queued(limiter, limiter::acquire))
                .limit(3)
                .toList();

        held.forEach(Permit::close);

        waiters.stream().map(Caller::get).toList().forEach(Permit::close);
        Leaks.assertNone(limiter);
    }

    @Test
    void taskRunsOnTheCallersThreadAndGivesItsValue() {
        ConcurrencyLimiter limiter = limiter(1, 0).build();

        assertThat(limiter.<Thread, RuntimeException>call(Thread::currentThread))
                .isSameAs(Thread.currentThread());
        assertThat(limiter.<Object, RuntimeException>call(() -> null)).isNull();
        limiter.run(() -> assertThat(limiter.stats().running()).isOne());

        assertThat(limiter.stats().admitted()).isEqualTo(3);
        Leaks.assertNone(limiter);
    }

    @Test
    void whatTheTaskThrowsPassesThroughUnwrappedAndFreesThePermit() {
        ConcurrencyLimiter limiter = limiter(1, 0).maxConcurrentPerKey(1).build();

        for (Limiter view : List.of(limiter, limiter.forKey("a"))) {
            for (Throwable thrown : List.of(new IOException(), new IllegalStateException(), new OutOfMemoryError())) {
                assertThatThrownBy(() -> view.run(() -> {
                            throw thrown;
                        }))
                        .isSameAs(thrown);
            }
        }

        assertThat(limiter.stats().admitted()).isEqualTo(6);
        Leaks.assertRoomFor(1, limiter.forKey("a"));
        Leaks.assertNone(limiter);
    }

    @Test
    void limitOfZeroLetsNothingIn() {
        ConcurrencyLimiter limiter = limiter(0, 0).build();

        assertThat(rejectionOf(() -> limiter.call(() -> "ran")).reason()).isEqualTo(Reason.FULL);
        assertThat(rejectionOf(() -> limiter.run(() -> {})).reason()).isEqualTo(Reason.FULL);
        assertThat(rejectionOf(limiter::acquire).reason()).isEqualTo(Reason.FULL);
        assertThat(rejectionOf(limiter.acquireAsync()).reason()).isEqualTo(Reason.FULL);
        assertThat(limiter.tryAcquire()).isEmpty();

        assertThat(limiter.stats().rejected(Reason.FULL)).isEqualTo(5);
        assertThat(limiter.stats().admitted()).isZero();
        Leaks.assertNone(limiter);
    }

    @ParameterizedTest
    @EnumSource
    void tryAcquireAndATimeoutOfZeroNeverWaitAndCountAsFull(QueueOrder order) {
        ConcurrencyLimiter limiter = limiter(1, 5).queueOrder(order).build();

        try (Permit held = limiter.acquire()) {
            assertThat(limiter.tryAcquire()).isEmpty();
            limiter.setQueueTimeout(Duration.ZERO);
            assertThat(rejectionOf(limiter::acquire).waited()).isZero();
            assertThat(limiter.acquireAsync()).isCompletedExceptionally();
        }

        assertThat(limiter.stats().rejected(Reason.FULL)).isEqualTo(3);
        assertThat(limiter.stats().rejected()).isEqualTo(3);
        Leaks.assertNone(limiter);
    }

    @ParameterizedTest
    @EnumSource
    void waiterThatTimedOutTakesNoPermitWithIt(QueueOrder order) {
        Duration timeout = Duration.ofMillis(10);
        ConcurrencyLimiter limiter =
                limiter(1, 1).queueOrder(order).queueTimeout(timeout).build();

        try (Permit held = limiter.acquire()) {
            Rejection rejection = rejectionOf(limiter::acquire);
            assertThat(rejection.reason()).isEqualTo(Reason.TIMEOUT);
            assertThat(rejection.waited()).isGreaterThanOrEqualTo(timeout);
        }

        assertThat(limiter.stats().rejected(Reason.TIMEOUT)).isOne();
        assertThat(limiter.stats().admitted()).isOne();
        Leaks.assertNone(limiter);
    }

    @Test
    void largestQueueAndLongestTimeoutOverflowNothing() {
        ConcurrencyLimiter limiter = limiter(1, Integer.MAX_VALUE)
                .queueTimeout(Duration.ofSeconds(Long.MAX_VALUE))
                .maxConcurrentPerKey(Integer.MAX_VALUE)
                .build();
        Permit held = limiter.acquire();
        Caller<String> blocked =
                Caller.queued(limiter, () -> limiter.forKey("a").call(() -> "ran"));
        CompletableFuture<Permit> async = limiter.forKey("a").acquireAsync();

        held.close();

        assertThat(blocked.get()).isEqualTo("ran");
        Outcomes.resultOf(async).close();
        Leaks.assertNone(limiter);
    }

    @Test
    void permitClosedTwiceAndFromAnotherThreadComesBackOnce() {
        ConcurrencyLimiter limiter = limiter(2, 0).maxConcurrentPerKey(1).build();

        for (Permit permit : List.of(limiter.acquire(), limiter.forKey("a").acquire())) {
            Outcomes.resultOf(CompletableFuture.runAsync(permit::close));
            permit.close();
            permit.closeAsFailed();
        }

        Leaks.assertRoomFor(1, limiter.forKey("a"));
        Leaks.assertNone(limiter);
    }

    @ParameterizedTest
    @EnumSource
    void interruptedWaiterIsRejectedAsSuchAndKeepsItsFlag(QueueOrder order) {
        ConcurrencyLimiter limiter = limiter(0, 1).queueOrder(order).build();
        Caller<String> waiter = Caller.queued(
                limiter, () -> limiter.call(() -> "ran", rejection -> rejection.reason() + " " + Thread.interrupted()));

        waiter.thread().interrupt();

        assertThat(waiter.get()).isEqualTo("INTERRUPTED true");
        assertThat(limiter.stats().rejected(Reason.INTERRUPTED)).isOne();
        Leaks.assertNone(limiter);
    }

    @Test
    void interruptMattersOnlyToACallThatHasToWait() {
        ConcurrencyLimiter limiter = limiter(1, 1).maxConcurrentPerKey(1).build();

        Caller<Boolean> interrupted = Caller.start(() -> {
            Thread.currentThread().interrupt();
            limiter.run(() -> {});
            try (Permit held = limiter.forKey("a").acquire()) {
                assertThat(rejectionOf(limiter::acquire).reason()).isEqualTo(Reason.INTERRUPTED);
                limiter.setQueueSize(0);
                assertThat(rejectionOf(limiter::acquire).reason()).isEqualTo(Reason.FULL);
            }
            return Thread.interrupted();
        });

        assertThat(interrupted.get()).isTrue();
        Leaks.assertNone(limiter);
    }

    @Test
    void strayUnparkDoesNotEndAWait() {
        ConcurrencyLimiter limiter = limiter(0, 1).build();
        Caller<String> waiter = Caller.queued(limiter, () -> {
            LockSupport.unpark(Thread.currentThread());
            return limiter.call(() -> "ran at limit " + limiter.stats().limit());
        });
        eventually().until(() -> waiter.thread().getState() == Thread.State.TIMED_WAITING);

        limiter.setMaxConcurrent(1);

        assertThat(waiter.get()).isEqualTo("ran at limit 1");
        Leaks.assertNone(limiter);
    }
}
