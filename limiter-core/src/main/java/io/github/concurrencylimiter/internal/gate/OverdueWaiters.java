package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.Rejection.Reason;
import java.util.ArrayList;
import java.util.List;

/**
 * Waiters whose time ran out during a claim to a store that nobody else could use. Guarded by the gate's lock.
 *
 * <p>In a long fair queue the next waiter is always about to time out. If each has a key or a weight of its own, no other
 * could use its grant, and nobody would ever be admitted. So such a waiter awaits its answer.
 */
final class OverdueWaiters {

    private final Admissions admissions;
    private final List<Waiter> overdue = new ArrayList<>();

    OverdueWaiters(Admissions admissions) {
        this.admissions = admissions;
    }

    /** If this is false, the waiter times out now. */
    boolean tryAdd(Waiter waiter) {
        LaneInStore lane = LaneInStore.of(waiter.lane());
        return lane.waitersAskedFor() > 0
                && !lane.isShareHeldElsewhere()
                && hasNoSuccessor(waiter)
                && overdue.add(waiter);
    }

    private boolean hasNoSuccessor(Waiter waiter) {
        Waiter successor = admissions.queue.firstUnclaimedIn(waiter.lane());
        return successor == null
                ? waiter.options.hasKey()
                : admissions.queue.firstIn(waiter.lane()) == waiter
                        && admissions.permitsFor(successor) != admissions.permitsFor(waiter);
    }

    /** They go on waiting only while the answers are grants for them, or newcomers could overtake them for ever. */
    void onAnswer(Lane lane, Followups after) {
        if (overdue.isEmpty()) {
            return;
        }
        List<Waiter> inLane =
                overdue.stream().filter(waiter -> waiter.lane() == lane).toList();
        if (inLane.stream().noneMatch(Waiter::isAdmitted) || admissions.queue.firstUnclaimedIn(lane) != null) {
            inLane.stream()
                    .filter(Waiter::isQueued)
                    .forEachOrdered(waiter -> admissions.reject(waiter, Reason.TIMEOUT, after));
        }
        overdue.removeIf(Waiter::isDecided);
    }
}
