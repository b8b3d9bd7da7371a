package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.testing.Limiters.hold;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.Leaks;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Whom a rejection blames: the key if only its share is in the way, and otherwise the limiter. */
class KeyFullTest {

    @Test
    void keyIsBlamedWhenItsCallMayNotWait() {
        ConcurrencyLimiter limiter = limiter(20, 10).maxConcurrentPerKey(2).build();
        List<Permit> held = hold(2, limiter.forKey("a"));

        assertThat(limiter.forKey("a").tryAcquire()).isEmpty();
        limiter.setQueueTimeout(Duration.ZERO);
        assertThat(reasonOf(limiter.forKey("a"))).isEqualTo(Reason.KEY_FULL);

        assertThat(limiter.stats().rejected(Reason.KEY_FULL)).isEqualTo(2);
        held.forEach(Permit::close);
        Leaks.assertNone(limiter);
    }

    @Test
    void keyIsBlamedWhenAnotherKeyFillsTheQueue() {
        ConcurrencyLimiter limiter = limiter(20, 1).maxConcurrentPerKey(2).build();
        List<Permit> ofA = hold(2, limiter.forKey("a"));
        List<Permit> ofB = hold(2, limiter.forKey("b"));
        CompletableFuture<Permit> queued = limiter.forKey("b").acquireAsync();

        assertThat(reasonOf(limiter.forKey("a"))).isEqualTo(Reason.KEY_FULL);

        queued.cancel(false);
        ofA.forEach(Permit::close);
        ofB.forEach(Permit::close);
        Leaks.assertNone(limiter);
    }

    @Test
    void limiterIsBlamedWhenNoPermitIsFreeEither() {
        ConcurrencyLimiter limiter = limiter(2, 10).maxConcurrentPerKey(2).build();
        List<Permit> held = hold(2, limiter.forKey("a"));

        assertThat(limiter.forKey("a").tryAcquire()).isEmpty();

        assertThat(limiter.stats().rejected(Reason.FULL)).isOne();
        held.forEach(Permit::close);
        Leaks.assertNone(limiter);
    }

    private static Reason reasonOf(Limiter key) {
        return Caller.start(key::acquire).rejection().reason();
    }
}
