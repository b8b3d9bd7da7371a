package io.github.concurrencylimiter.internal.call;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.Outcomes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FallbackTest {

    @Test
    void fallbackGetsTheRejectionAndTheTaskDoesNotRun() {
        ConcurrencyLimiter limiter = limiter(0, 0).build();
        List<Object> events = new ArrayList<>();

        events.add(limiter.call(() -> "ran", Rejection::limiterName));
        limiter.run(() -> events.add("ran"), rejection -> events.add(rejection.reason()));
        events.add(resultOf(limiter.callAsync(() -> completedFuture("ran"), rejection -> completedFuture("later"))));

        assertThat(events).containsExactly("orders", Reason.FULL, "later");
        Leaks.assertNone(limiter);
    }

    @Test
    void rejectionFromFurtherInsideGetsNoFallback() {
        ConcurrencyLimiter outer = limiter(1, 0).build();
        ConcurrencyLimiter inner =
                ConcurrencyLimiter.builder("inner").maxConcurrent(0).build();

        Rejection blocking = rejectionOf(() -> outer.call(() -> inner.call(() -> "ran"), rejection -> "fallback"));
        Rejection async = rejectionOf(outer.callAsync(inner::acquireAsync, rejection -> completedFuture(null)));
        Rejection own = rejectionOf(() -> outer.call(outer::acquire, rejection -> null));

        assertThat(List.of(blocking, async, own))
                .extracting(Rejection::limiterName)
                .containsExactly("inner", "inner", "orders");
        Leaks.assertNone(outer);
    }

    @Test
    void slowFallbackHoldsNoPermitAndNoQueuePlace() {
        ConcurrencyLimiter limiter =
                limiter(1, 1).queueTimeout(Duration.ofMillis(1)).build();
        Permit held = limiter.acquire();

        Reason reason = limiter.call(() -> null, rejection -> {
            held.close();
            Leaks.assertNone(limiter);
            return rejection.reason();
        });

        assertThat(reason).isEqualTo(Reason.TIMEOUT);
    }

    @Test
    void callMadeByAFallbackIsNotNested() {
        ConcurrencyLimiter limiter = limiter(0, 0).build();

        String result = limiter.call(() -> "ran", first -> limiter.call(() -> "retried", second -> "gave up"));

        assertThat(result).isEqualTo("gave up");
        assertThat(limiter.stats().rejected()).isEqualTo(2);
        Leaks.assertNone(limiter);
    }

    @Test
    void whatTheFallbackThrowsReachesTheCaller() {
        ConcurrencyLimiter limiter = limiter(0, 0).build();
        RuntimeException thrown = new IllegalStateException();

        assertThatThrownBy(() -> limiter.run(() -> {}, rejection -> {
                    throw thrown;
                }))
                .isSameAs(thrown);
        assertThat(Outcomes.failureOf(limiter.callAsync(() -> completedFuture("ran"), rejection -> {
                    throw thrown;
                })))
                .isSameAs(thrown);

        Leaks.assertNone(limiter);
    }

    @Test
    void nullTaskOrFallbackIsNamedAndNotCounted() {
        ConcurrencyLimiter limiter = limiter(1, 0).build();

        assertThatThrownBy(() -> limiter.call(null)).hasMessage("task");
        assertThatThrownBy(() -> limiter.run(null)).hasMessage("task");
        assertThatThrownBy(() -> limiter.call(() -> "ran", null)).hasMessage("fallback");
        assertThatThrownBy(() -> limiter.run(() -> {}, null)).hasMessage("fallback");
        assertThat(Outcomes.failureOf(limiter.callAsync(null))).hasMessage("task");
        assertThat(Outcomes.failureOf(limiter.callAsync(() -> completedFuture("ran"), null)))
                .hasMessage("fallback");

        assertThat(limiter.stats().admitted()).isZero();
        Leaks.assertNone(limiter);
    }
}
