package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.Priority.HIGH;
import static io.github.concurrencylimiter.Priority.LOW;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.EveryKindOfCall;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Calls that take several permits at once. */
class WeightTest extends EveryKindOfCall {

    @Test
    void takesAllItsPermitsOrNone() {
        build(limiter(6, 0));

        start(limiter.withWeight(4), "heavy 1", "heavy 2");
        assertThat(rejected(Reason.FULL)).containsExactly("heavy 2");
        assertThat(limiter.stats().running()).isEqualTo(4);

        start(limiter.withWeight(2), "the rest");
        assertThat(running()).containsExactly("heavy 1", "the rest");
    }

    @Test
    void runningCountsPermitsWhileTheQueueAndTotalsCountCalls() {
        build(limiter(4, 2));

        start(limiter.withWeight(3), "runs", "waits 1", "waits 2", "refused");

        LimiterStats stats = limiter.stats();
        assertThat(List.of(stats.running(), stats.waiting())).containsExactly(3, 2);
        assertThat(List.of(stats.admitted(), stats.rejected())).containsExactly(1L, 1L);
    }

    @Test
    void keysShareCountsPermits() {
        build(limiter(10, 0).maxConcurrentPerKey(4));

        start(limiter.forKey("a").withWeight(3), "heavy 1", "heavy 2");
        start(limiter.forKey("a"), "light 1", "light 2");

        assertThat(rejected(Reason.KEY_FULL)).containsExactly("heavy 2", "light 2");
    }

    @Test
    void underNewestFirstAHeavyCallIsOvertakenOnlyOnce() {
        build(limiter(4, 3).queueOrder(QueueOrder.NEWEST_FIRST));
        start(limiter, "light 1");
        start(limiter.withWeight(4), "heavy");

        start(limiter, "light 2", "light 3", "light 4");
        start(limiter.withPriority(HIGH), "urgent");
        assertThat(running()).containsExactly("light 1", "light 2", "urgent");
        start(limiter, "light 5");
        assertThat(rejected(Reason.EVICTED)).containsExactly("light 3");
        finish("light 1", "light 2", "urgent");

        assertThat(running()).containsExactly("heavy");
    }

    @Test
    void underNewestFirstAHeavyCallKeepsItsTurnWithinItsKeyAndItsPlace() {
        build(limiter(10, 1).maxConcurrentPerKey(4).queueOrder(QueueOrder.NEWEST_FIRST));
        start(limiter.forKey("a"), "light 1");
        start(limiter.forKey("a").withWeight(4), "heavy");

        start(limiter.forKey("a"), "light 2", "light 3");
        start(limiter.forKey("b"), "other key");
        assertThat(rejected(Reason.KEY_FULL)).containsExactly("light 3");
        finish("light 1", "light 2");

        assertThat(running()).containsExactly("heavy", "other key");
    }

    @Test
    void weightAboveTheLimitRunsAlone() {
        build(limiter(3, 2));
        start(limiter, "before");
        start(limiter.withWeight(Integer.MAX_VALUE), "huge");
        start(limiter, "after");

        finish("before");

        assertThat(running()).containsExactly("huge");
        assertThat(limiter.stats().running()).isEqualTo(3);
    }

    @Test
    void weightIsCutToTheKeysShareAndToWhatTheReservesLeave() {
        build(limiter(6, 0).maxConcurrentPerKey(2).reserve(HIGH, 1));
        Limiter huge = limiter.withWeight(100);

        start(huge.forKey("a"), "keyed");
        assertThat(limiter.stats().running()).isEqualTo(2);
        finish("keyed");
        start(huge, "normal");
        assertThat(limiter.stats().running()).isEqualTo(5);
        finish("normal");
        start(huge.withPriority(HIGH), "high");
        assertThat(limiter.stats().running()).isEqualTo(6);
    }

    @Test
    void limitOfZeroLetsNothingIn() {
        build(limiter(0, 1));

        start(limiter.withWeight(5), "waits", "refused");
        assertThat(running()).isEmpty();

        limiter.setMaxConcurrent(2);
        assertThat(running()).containsExactly("waits");
    }

    @Test
    void givesBackWhatItTookWhateverTheLimitIsByThen() {
        build(limiter(3, 0));
        start(limiter.withWeight(5), "took three");
        limiter.setMaxConcurrent(10);
        start(limiter.withWeight(5), "took five");

        finish("took three");
        assertThat(limiter.stats().running()).isEqualTo(5);
        limiter.setMaxConcurrent(1);
        finish("took five");
        assertThat(limiter.stats().running()).isZero();
    }

    @Test
    void heavyWaiterHoldsBackLighterCallsUntilItFits() {
        queueLightCallsBehindAHeavyOne();

        finish("running 1");
        assertThat(running()).containsExactly("running 2");
        finish("running 2");
        assertThat(running()).containsExactly("heavy");
    }

    @Test
    void thoseBehindGoAtOnceWhenTheHeavyWaiterWithdraws() {
        queueLightCallsBehindAHeavyOne();

        withdraw("heavy");

        assertThat(running()).containsExactly("running 1", "running 2", "light 1", "light 2");
    }

    @Test
    void evictedHeavyWaiterHoldsNobodyBack() {
        build(limiter(4, 1).maxConcurrentPerKey(1));
        start(limiter.forKey("a"), "running");
        start(limiter.withWeight(4).withPriority(LOW), "heavy");
        start(limiter.forKey("a"), "evicts");

        start(limiter.withPriority(LOW), "light");

        assertThat(rejected(Reason.EVICTED)).containsExactly("heavy");
        assertThat(running()).containsExactly("running", "light");
    }

    @Test
    void rejectionOfAHeavyCallDoesNotDecideForALightOne() {
        build(limiter(2, 1).maxConcurrentPerKey(1));
        start(limiter.forKey("a"), "running", "fills the queue");

        start(limiter.withWeight(2), "heavy");
        start(limiter, "light");

        assertThat(running()).containsExactly("running", "light");
    }

    @Test
    void higherPriorityPassesAHeavyWaiter() {
        queueLightCallsBehindAHeavyOne();

        start(limiter.withPriority(HIGH), "high");

        assertThat(running()).contains("high");
        assertThat(waiting()).containsExactly("heavy", "light 1", "light 2");
    }

    @Test
    void heavyWaiterThatItsKeyHoldsBackStopsOnlyThatKey() {
        build(limiter(10, 5).maxConcurrentPerKey(3));
        start(limiter.forKey("a"), "a running");
        start(limiter.forKey("a").withWeight(3), "a heavy");

        start(limiter.forKey("a"), "a light");
        start(limiter.forKey("b"), "b");

        assertThat(waiting()).containsExactly("a heavy", "a light");
        assertThat(running()).containsExactly("a running", "b");
    }

    @Test
    void waiterThatIsHeavierThanAShrunkenLimitStillRuns() {
        queueLightCallsBehindAHeavyOne();

        limiter.setMaxConcurrent(2);
        finish("running 1", "running 2");

        assertThat(running()).containsExactly("heavy");
        assertThat(limiter.stats().running()).isEqualTo(2);
    }

    private void queueLightCallsBehindAHeavyOne() {
        build(limiter(4, 3));
        start(limiter, "running 1", "running 2");
        start(limiter.withWeight(4), "heavy");
        start(limiter, "light 1", "light 2");
        assertThat(waiting()).containsExactly("heavy", "light 1", "light 2");
    }
}
