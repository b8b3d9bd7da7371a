package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.testing.Limiters.hold;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.testing.ManualTimer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The most permits that were held at once in the last minute or two. */
class PeakTest {

    private final ManualTimer timer = new ManualTimer();
    private final ConcurrencyLimiter limiter =
            timer.timing(limiter(10, 1)).maxConcurrentPerKey(10).build();

    @Test
    void burstCountsHoweverShortAndReadingDoesNotResetIt() {
        assertThat(peak()).isZero();

        hold(3, limiter).forEach(Permit::close);
        assertThat(List.of(peak(), peak())).containsExactly(3, 3);
        hold(4, limiter.forKey("a")).forEach(Permit::close);
        assertThat(peak()).isEqualTo(4);
        limiter.withWeight(7).run(() -> {});
        assertThat(peak()).isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 59, 60, 61, 119, 500})
    void burstIsKeptForAMinuteAndForgottenWithinTwo(int secondsAfterTheFirstCall) {
        limiter.run(() -> {});
        timer.passSeconds(secondsAfterTheFirstCall);

        limiter.withWeight(5).run(() -> {});

        timer.passSeconds(60);
        assertThat(peak()).isEqualTo(5);
        timer.passSeconds(60);
        assertThat(peak()).isZero();
    }

    @Test
    void smallerBurstOutlastsALargerOneBeforeIt() {
        limiter.withWeight(8).run(() -> {});
        timer.passSeconds(90);
        limiter.withWeight(3).run(() -> {});

        timer.passSeconds(59);

        assertThat(peak()).isEqualTo(3);
    }

    @Test
    void longCallsCountUntilAMinuteAfterTheyEnd() {
        List<Permit> held = hold(2, limiter);
        timer.passSeconds(600);

        held.forEach(Permit::close);

        timer.passSeconds(59);
        assertThat(peak()).isEqualTo(2);
        timer.passSeconds(61);
        assertThat(peak()).isZero();
    }

    @Test
    void waitersRejectionsAndResizesDoNotRaiseIt() {
        limiter.setMaxConcurrent(2);
        List<Permit> held = hold(2, limiter);
        CompletableFuture<Permit> queued = limiter.acquireAsync();
        assertThat(limiter.withWeight(2).tryAcquire()).isEmpty();

        queued.cancel(false);
        limiter.setMaxConcurrent(5);
        held.forEach(Permit::close);

        assertThat(peak()).isEqualTo(2);
    }

    @Test
    void callReadsNoClock() {
        limiter.withWeight(2).run(() -> {});
        limiter.forKey("a").withWeight(3).run(() -> {});

        assertThat(peak()).isEqualTo(3);
        assertThat(timer.readings()).isZero();
    }

    private int peak() {
        return limiter.stats().peakRunning();
    }
}
