package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.Priority.HIGH;
import static io.github.concurrencylimiter.Priority.LOW;
import static io.github.concurrencylimiter.Priority.NORMAL;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.EveryKindOfCall;
import org.junit.jupiter.api.Test;

/** Keys that take turns, with no share per key unless a test sets one. */
class RoundRobinTest extends EveryKindOfCall {

    @Test
    void keysTakeTurnsAndCallsWithNoKeyCountAsOne() {
        occupy(10);
        queue("a1", "a2", "a3", "b1");
        start(limiter, "none 1", "none 2");
        queue("b2");

        assertThat(finishOneByOne()).containsExactly("first", "a1", "b1", "none 1", "a2", "b2", "none 2", "a3");
    }

    @Test
    void keyThatStartsToWaitJoinsTheEndOfTheRound() {
        occupy(10);
        queue("a1", "a2", "a3", "b1", "b2");
        finish("first");

        queue("c1");

        assertThat(finishOneByOne()).containsExactly("a1", "b1", "a2", "c1", "b2", "a3");
    }

    @Test
    void keyKeepsItsTurnWhenItsFirstWaiterWithdraws() {
        occupy(10);
        queue("a1", "b1", "a2");

        withdraw("a1");

        assertThat(finishOneByOne()).containsExactly("first", "a2", "b1");
    }

    @Test
    void keyAloneMayUseEveryPermitAndTheWholeQueue() {
        build(limiter(2, 3).queueOrder(QueueOrder.ROUND_ROBIN));

        queue("a1", "a2", "a3", "a4", "a5", "a6");

        assertThat(running()).containsExactly("a1", "a2");
        assertThat(rejected(Reason.FULL)).containsExactly("a6");
    }

    @Test
    void newcomerEvictsTheNewestOfTheKeyWithTheMost() {
        occupy(5);
        queue("a1", "a2", "a3", "b1", "b2");

        queue("c1");

        assertThat(rejected(Reason.EVICTED)).containsExactly("a3");
        assertThat(waiting()).containsExactly("a1", "a2", "b1", "b2", "c1");
    }

    @Test
    void keyWithOnlyOneMoreThanTheNewcomersKeepsItsPlaces() {
        occupy(3);
        queue("a1", "a2", "a3");

        queue("b1", "b2");

        assertThat(rejected(Reason.EVICTED)).containsExactly("a3");
        assertThat(rejected(Reason.FULL)).containsExactly("b2");
    }

    @Test
    void callsWithNoKeyEvictAndAreEvictedLikeAKey() {
        occupy(2);
        start(limiter, "none 1", "none 2");
        queue("a1");
        withdraw("none 1");
        queue("a2");

        start(limiter, "none 3");

        assertThat(rejected(Reason.EVICTED)).containsExactly("none 2", "a2");
    }

    @Test
    void turnsApplyWithinOnePriority() {
        occupy(10);
        queue("b1");
        queue(HIGH, "a1", "a2", "c1");
        queue("a3");

        assertThat(finishOneByOne()).containsExactly("first", "a1", "c1", "a2", "b1", "a3");
    }

    @Test
    void longKeyOfAHigherPriorityIsNotEvicted() {
        occupy(3);
        queue(HIGH, "a1", "a2", "a3");

        queue("b1");

        assertThat(rejected(Reason.FULL)).containsExactly("b1");
    }

    @Test
    void higherPriorityEvictsWhoeverWouldHaveBeenServedLast() {
        occupy(3);
        queue(LOW, "a1", "a2", "b1");

        queue("c1");

        assertThat(rejected(Reason.EVICTED)).containsExactly("a2");
    }

    @Test
    void keyThatHasUsedItsShareIsPassedOver() {
        build(limiter(2, 10).queueOrder(QueueOrder.ROUND_ROBIN).maxConcurrentPerKey(1));
        queue("a1", "b1", "a2", "c1");

        finish("b1");

        assertThat(running()).containsExactly("a1", "c1");
    }

    private void occupy(int queueSize) {
        build(limiter(1, queueSize).queueOrder(QueueOrder.ROUND_ROBIN));
        start(limiter, "first");
    }

    private void queue(String... names) {
        queue(NORMAL, names);
    }

    /** A call's key is the first letter of its name. */
    private void queue(Priority priority, String... names) {
        for (String name : names) {
            start(limiter.withPriority(priority).forKey(name.charAt(0)), name);
        }
    }
}
