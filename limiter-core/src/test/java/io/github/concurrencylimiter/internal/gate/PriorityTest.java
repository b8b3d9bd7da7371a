package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.Priority.HIGH;
import static io.github.concurrencylimiter.Priority.LOW;
import static io.github.concurrencylimiter.Priority.NORMAL;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.EveryKindOfCall;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Who is served first, who gives way in a full queue, and for whom the last permits are kept. */
class PriorityTest extends EveryKindOfCall {

    @Test
    void waitersAreServedByPriorityAndThenByArrival() {
        queueTwoOfEachPriority(QueueOrder.FAIR);

        assertThat(finishOneByOne())
                .containsExactly("first", "high 1", "high 2", "normal 1", "normal 2", "low 1", "low 2");
    }

    @Test
    void priorityHoldsAcrossKeys() {
        build(limiter(1, 3).maxConcurrentPerKey(1));
        start(limiter, "first");
        start(at(LOW).forKey("a"), "low");
        start(limiter, "normal");
        start(at(HIGH).forKey("b"), "high");

        assertThat(finishOneByOne()).containsExactly("first", "high", "normal", "low");
    }

    @Test
    void newestFirstAppliesWithinOnePriority() {
        queueTwoOfEachPriority(QueueOrder.NEWEST_FIRST);

        assertThat(finishOneByOne())
                .containsExactly("first", "high 2", "high 1", "normal 2", "normal 1", "low 2", "low 1");
    }

    @Test
    void newcomersEvictTheLowestPriorityFromItsEndAndNeverARunningCall() {
        queueTwoOfEachPriority(QueueOrder.FAIR);

        start(at(HIGH), "high 3");
        assertThat(rejected(Reason.EVICTED)).containsExactly("low 2");
        start(limiter, "normal 3");
        assertThat(rejected(Reason.EVICTED)).containsExactly("low 1", "low 2");
        start(at(HIGH), "high 4");
        assertThat(rejected(Reason.EVICTED)).containsExactly("low 1", "low 2", "normal 3");
        assertThat(running()).containsExactly("first");
    }

    @Test
    void underNewestFirstTheOldestOfTheLowestPriorityIsEvicted() {
        queueTwoOfEachPriority(QueueOrder.NEWEST_FIRST);

        start(at(HIGH), "high 3");

        assertThat(rejected(Reason.EVICTED)).containsExactly("low 1");
    }

    @Test
    void fairQueueWithNobodyLowerRejectsTheNewcomer() {
        build(limiter(1, 2));
        start(limiter, "first", "normal 1");
        start(at(HIGH), "high");

        start(limiter, "normal 2");
        start(at(LOW), "low");

        assertThat(rejected(Reason.FULL)).containsExactly("normal 2", "low");
        assertThat(waiting()).containsExactly("normal 1", "high");
    }

    @Test
    void newestFirstEvictsWithinItsOwnPriorityAndNeverAbove() {
        build(limiter(1, 2).queueOrder(QueueOrder.NEWEST_FIRST));
        start(at(HIGH), "first", "high");
        start(limiter, "normal 1", "normal 2");
        start(at(LOW), "low");

        assertThat(rejected(Reason.EVICTED)).containsExactly("normal 1");
        assertThat(rejected(Reason.FULL)).containsExactly("low");
        assertThat(waiting()).containsExactly("high", "normal 2");
    }

    @Test
    void ordinaryRejectionDoesNotDecideForTheImportantCallAfterIt() {
        build(limiter(1, 1));
        start(limiter, "first", "queued", "refused 1", "refused 2");

        start(at(HIGH), "high");

        assertThat(waiting()).containsExactly("high");
        assertThat(rejected(Reason.EVICTED)).containsExactly("queued");
    }

    @Test
    void callThatMayNotWaitEvictsNobody() {
        build(limiter(1, 1));
        start(at(LOW), "first", "low");

        start(at(HIGH).withMaxWait(Duration.ZERO), "high");

        assertThat(rejected(Reason.FULL)).containsExactly("high");
        assertThat(waiting()).containsExactly("low");
    }

    @Test
    void inAKeysFullQueueOnlyThatKeysWaiterGivesWay() {
        build(limiter(1, 10).maxConcurrentPerKey(1));
        start(limiter.forKey("a"), "first", "normal a");
        start(at(LOW).forKey("b"), "low b");

        start(at(HIGH).forKey("a"), "high a 1", "high a 2");

        assertThat(rejected(Reason.EVICTED)).containsExactly("normal a");
        assertThat(rejected(Reason.KEY_FULL)).containsExactly("high a 2");
        assertThat(waiting()).containsExactly("low b", "high a 1");
    }

    @Test
    void importantWaiterWhoseKeyIsFullHoldsNobodyBack() {
        build(limiter(2, 2).maxConcurrentPerKey(1));
        start(at(HIGH).forKey("a"), "a 1", "a 2");

        start(at(LOW), "low");

        assertThat(running()).containsExactly("a 1", "low");
    }

    @Test
    void rejectionsAndTotalsSayWhoWasRefused() {
        build(limiter(1, 1));
        start(at(LOW), "first", "evicted", "full");
        start(at(HIGH), "queued", "high");

        assertThat(rejection("evicted").priority()).isEqualTo(LOW);
        assertThat(rejection("full").priority()).isEqualTo(LOW);
        assertThat(rejection("high").priority()).isEqualTo(HIGH);
        assertThat(Stream.of(LOW, NORMAL, HIGH).map(limiter.stats()::rejected)).containsExactly(2L, 0L, 1L);
    }

    @Test
    void reservesKeepTheLastPermitsForHighAndThoseBeforeForNormal() {
        build(limiter(5, 0).reserve(HIGH, 1).reserve(NORMAL, 2));

        start(at(LOW), "low 1", "low 2", "low 3");
        start(limiter, "normal 1", "normal 2", "normal 3");
        start(at(HIGH), "high 1", "high 2");

        assertThat(rejected(Reason.FULL)).containsExactly("low 3", "normal 3", "high 2");
        assertThat(rejection("low 3").message()).contains("2 of 5 running", "3 reserved");
    }

    @Test
    void reserveIsTheLastFreePermitsWhoeverHoldsTheOthers() {
        build(limiter(3, 0).reserve(HIGH, 1));
        start(at(HIGH), "high 1", "high 2");

        start(limiter, "normal");

        assertThat(rejected(Reason.FULL)).containsExactly("normal");
    }

    @Test
    void waiterLeavesTheReserveIdleAndImportantCallsPassIt() {
        build(limiter(2, 1).reserve(HIGH, 1));
        start(limiter, "normal 1", "normal 2");

        start(at(HIGH), "high");
        assertThat(running()).containsExactly("normal 1", "high");
        finish("normal 1");
        assertThat(waiting()).containsExactly("normal 2");
        finish("high");
        assertThat(running()).containsExactly("normal 2");
    }

    @Test
    void reservesStayTheSameSizeWhenTheLimitChanges() {
        build(limiter(2, 3).reserve(NORMAL, 1));
        start(at(LOW), "low 1", "low 2", "low 3");

        limiter.setMaxConcurrent(3);

        assertThat(running()).containsExactly("low 1", "low 2");
    }

    private void queueTwoOfEachPriority(QueueOrder order) {
        build(limiter(1, 6).queueOrder(order));
        start(at(LOW), "first");
        for (int round = 1; round <= 2; round++) {
            start(limiter, "normal " + round);
            start(at(LOW), "low " + round);
            start(at(HIGH), "high " + round);
        }
    }

    private Limiter at(Priority priority) {
        return limiter.withPriority(priority);
    }
}
