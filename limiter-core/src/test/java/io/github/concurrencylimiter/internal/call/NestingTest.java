package io.github.concurrencylimiter.internal.call;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.Leaks;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NestingTest {

    private final ConcurrencyLimiter limiter =
            limiter(1, 0).maxConcurrentPerKey(1).build();
    private final Limiter alice = limiter.forKey("alice");
    private final Limiter bob = limiter.forKey("bob");

    @AfterEach
    void nothingLeaked() {
        limiter.setMaxConcurrent(2);
        Leaks.assertRoomFor(1, alice);
        Leaks.assertRoomFor(1, bob);
        Leaks.assertNone(limiter);
        limiter.setMaxConcurrent(0);
        assertThat(rejectionOf(() -> limiter.run(() -> {})).reason()).isEqualTo(Reason.FULL);
        assertThat(rejectionOf(() -> bob.run(() -> {})).reason()).isEqualTo(Reason.FULL);
    }

    @Test
    void nestedCallsShareTheOuterPermitAndAreNotCounted() {
        limiter.run(() -> {
            limiter.run(() -> limiter.run(() -> {}));
            limiter.run(() -> assertThat(limiter.stats().running()).isOne());
        });

        assertThat(limiter.stats().admitted()).isOne();
    }

    @Test
    void callThatHadToWaitSharesItsPermitToo() {
        limiter.setQueueSize(1);
        Permit held = limiter.acquire();
        Caller<String> waiter = Caller.queued(limiter, () -> limiter.call(() -> limiter.call(() -> "nested")));
        limiter.setQueueSize(0);

        held.close();

        assertThat(waiter.get()).isEqualTo("nested");
    }

    @Test
    void nestedCallGoesOnAfterTheLimitShrankToZero() {
        limiter.run(() -> {
            limiter.setMaxConcurrent(0);
            limiter.run(() -> alice.run(() -> {}));
        });

        assertThat(limiter.stats().rejected()).isZero();
    }

    @Test
    void failedNestedCallLeavesTheOuterPermitHeld() {
        limiter.run(() -> {
            assertThatThrownBy(() -> alice.run(() -> {
                        throw new IOException();
                    }))
                    .isInstanceOf(IOException.class);
            limiter.run(() -> assertThat(limiter.stats().running()).isOne());
        });
    }

    @Test
    void sameKeyOrNoKeySharesEverything() {
        alice.run(() -> limiter.run(() -> bob.run(() -> limiter.forKey("alice").run(() -> {}))));

        assertThat(limiter.stats().admitted()).isOne();
    }

    @Test
    void differentKeyTakesOnlyThatKeysShareUntilItReturns() {
        alice.run(() -> {
            bob.run(() -> {
                assertThat(limiter.stats().running()).isOne();
                assertThat(rejectionOf(bob::acquire).reason()).isEqualTo(Reason.KEY_FULL);
            });
            assertThat(rejectionOf(bob::acquire).reason()).isEqualTo(Reason.FULL);
        });
    }

    @Test
    void differentKeyWithNoRoomIsKeyFullAndNeverWaits() {
        limiter.setMaxConcurrent(2);
        limiter.setQueueSize(5);

        try (Permit held = bob.acquire()) {
            alice.run(() ->
                    assertThat(rejectionOf(() -> bob.run(() -> {})).reason()).isEqualTo(Reason.KEY_FULL));
        }

        limiter.setQueueSize(0);
    }

    @Test
    void permitsOtherThreadsAndOtherLimitersNeverShare() {
        ConcurrencyLimiter sameName = limiter(0, 0).build();

        limiter.run(() -> {
            assertThat(limiter.tryAcquire()).isEmpty();
            assertThat(limiter.acquireAsync()).isCompletedExceptionally();
            assertThat(Caller.start(() -> limiter.call(() -> "ran")).rejection().reason())
                    .isEqualTo(Reason.FULL);
            assertThat(sameName.<String, RuntimeException>call(() -> "ran", rejection -> "rejected"))
                    .isEqualTo("rejected");
        });
        try (Permit held = limiter.acquire()) {
            assertThat(rejectionOf(() -> limiter.run(() -> {})).reason()).isEqualTo(Reason.FULL);
        }
    }

    @Test
    void asyncCallsShareWithBlockingOnes() {
        assertThat(limiter.<Object, RuntimeException>call(
                        () -> limiter.callAsync(() -> completedFuture("ran")).join()))
                .isEqualTo("ran");
        assertThat(limiter.callAsync(() -> completedFuture(limiter.call(() -> "ran"))))
                .isCompletedWithValue("ran");
    }
}
