package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.Priority.HIGH;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.EveryKindOfCall;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A limiter that admits every call, and counts those that it would have rejected. */
class ObserveOnlyTest extends EveryKindOfCall {

    @Test
    void burstOfFortyRunsWholeAndTwentyFourAreCounted() {
        build(limiter(8, 8).observeOnly(true));

        start(limiter, IntStream.range(0, 40).mapToObj(String::valueOf).toArray(String[]::new));

        assertThat(running()).hasSize(40);
        LimiterStats stats = limiter.stats();
        assertThat(List.of(stats.running(), stats.peakRunning(), stats.waiting()))
                .containsExactly(40, 40, 0);
        assertThat(List.of(stats.wouldReject(), stats.rejected())).containsExactly(24L, 0L);
    }

    @Test
    void callsThatWereCountedDoNotCountAgainstLaterOnes() {
        build(limiter(1, 1).observeOnly(true));
        start(limiter, "runs", "would wait", "counted 1", "counted 2");

        finish("runs");
        start(limiter, "would have had a place");
        assertThat(limiter.stats().wouldReject()).isEqualTo(2);

        finish("counted 1", "counted 2");
        start(limiter, "counted 3");
        assertThat(limiter.stats().wouldReject()).isEqualTo(3);
    }

    @Test
    void keysShareIsObservedInTheSameWay() {
        build(limiter(10, 10).maxConcurrentPerKey(1).queueSizePerKey(1).observeOnly(true));
        start(limiter.forKey("a"), "runs", "would wait", "counted");
        start(limiter.forKey("b"), "other key");
        finish("runs");

        start(limiter.forKey("a"), "would have had a place");

        assertThat(running()).hasSize(4);
        assertThat(limiter.stats().wouldReject()).isOne();
    }

    @Test
    void limitOfZeroAndRefusedKeysAreOnlyCounted() {
        build(limiter(1, 0).maxConcurrentPerKey(1).keyShare(key -> 0).observeOnly(true));
        start(limiter.forKey("banned"), "banned");
        limiter.setMaxConcurrent(0);
        start(limiter, "no room");

        assertThat(running()).containsExactly("banned", "no room");
        assertThat(limiter.stats().wouldReject()).isEqualTo(2);
    }

    @Test
    void reservesAndWeightsAreObserved() {
        build(limiter(4, 0).reserve(HIGH, 1).observeOnly(true));
        start(limiter.withWeight(2), "fits", "counted");
        start(limiter.withWeight(2).withPriority(HIGH), "fits in the reserve");

        assertThat(limiter.stats().running()).isEqualTo(6);
        assertThat(limiter.stats().wouldReject()).isOne();
    }

    @Test
    void switchingOnAdmitsEveryWaiterAndEndsTheRejections() {
        build(limiter(1, 2).maxConcurrentPerKey(1));
        start(limiter.forKey("a"), "first", "keyed");
        start(limiter, "plain", "refused");

        limiter.setObserveOnly(true);
        assertThat(running()).containsExactly("first", "keyed", "plain");
        assertThat(limiter.stats().wouldReject()).isZero();

        start(limiter, "counted");
        assertThat(rejected(Reason.FULL)).containsExactly("refused");
        assertThat(limiter.stats().wouldReject()).isOne();
        assertThat(limiter.stats().observeOnly()).isTrue();
    }

    @Test
    void switchingOffIsLikeShrinking() {
        build(limiter(1, 1).observeOnly(true));
        start(limiter, "runs", "would wait", "counted");

        limiter.setObserveOnly(false);
        start(limiter, "waits", "refused");
        finish("runs", "would wait");

        assertThat(rejected(Reason.FULL)).containsExactly("refused");
        assertThat(finishOneByOne()).containsExactly("counted", "waits");
        assertThat(limiter.stats().wouldReject()).isOne();
    }
}
