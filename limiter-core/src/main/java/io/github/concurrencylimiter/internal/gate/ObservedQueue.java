package io.github.concurrencylimiter.internal.gate;

import java.util.HashSet;
import java.util.Set;

/**
 * The calls that a store refused under observe-only, and that would have waited and not been rejected. They run at once
 * and hold nothing in the store, but each takes a place of the queue until it ends. Guarded by the gate's lock.
 */
final class ObservedQueue {

    private final Admissions admissions;
    private final Set<Waiter> calls = new HashSet<>();

    ObservedQueue(Admissions admissions) {
        this.admissions = admissions;
    }

    /** If this is false, the call would have been rejected. */
    boolean tryAdd(Waiter call, boolean shareIsFull) {
        Settings settings = admissions.settings();
        LaneInStore lane = LaneInStore.of(call.lane());
        boolean hasPlace = (!call.passesQueue || call.timeoutNanos > 0)
                && settings.mayQueue()
                && calls.size() < settings.queueSize()
                && call.lane().share > 0
                && (!shareIsFull || lane.wouldWait < admissions.queueSizeOf(call.lane()));
        if (hasPlace) {
            calls.add(call);
            lane.wouldWait++;
        }
        return hasPlace;
    }

    void onCallEnded(Waiter call) {
        if (!calls.isEmpty() && calls.remove(call)) {
            LaneInStore.of(call.lane()).wouldWait--;
        }
    }
}
