package io.github.concurrencylimiter.internal.gate;

/**
 * Admits every call, and counts those that the limits would have rejected. Guarded by the gate's lock.
 *
 * <p>A call that is so counted would not be running, so it is left out when later calls are judged.
 */
final class ObserveOnly {

    private final GateSpec spec;
    private final Slots slots;
    private long permitsOfCounted;
    private long counted;

    ObserveOnly(GateSpec spec, Slots slots) {
        this.spec = spec;
        this.slots = slots;
    }

    long wouldReject() {
        return counted;
    }

    /** Takes a call's permits whatever the limits say. A call that has a place in the queue is not judged again. */
    void take(Waiter call, Settings settings) {
        Lane lane = call.lane();
        int usable = Math.max(0, settings.limit() - spec.reserves().withheldFrom(call.priority()));
        int queueSize = settings.mayQueue() && (!call.keyOnly || call.timeoutNanos > 0) ? settings.queueSize() : 0;
        call.permits = call.keyOnly ? call.weightInLane() : Math.max(1, Math.min(call.weightInLane(), usable));

        int queueOfKey = Math.min(queueSize, spec.keyShare().queueSizeOfKey(lane.share, queueSize));
        boolean overflows =
                lane.share == 0 || exceeds(lane.running - lane.wouldBeRejected, call, lane.share, queueOfKey);
        if (!call.keyOnly) {
            overflows |= exceeds(slots.takeBeyondLimit(call.permits) - permitsOfCounted, call, usable, queueSize);
        }
        if (overflows && !call.isQueued()) {
            count(call);
        }
    }

    /** The same for a call that the permit source has judged. */
    void take(Waiter call, int permits, boolean wouldBeRejected) {
        call.permits = permits;
        if (!call.keyOnly) {
            slots.takeBeyondLimit(permits);
        }
        if (wouldBeRejected) {
            count(call);
        }
    }

    private void count(Waiter call) {
        call.wouldBeRejected = true;
        counted++;
        addCounted(call, call.permits);
    }

    void onFinished(Waiter call) {
        if (call.wouldBeRejected) {
            addCounted(call, -call.permits);
        }
    }

    /** A queue counts calls, and here its places are taken to be as heavy as this call. */
    private static boolean exceeds(long held, Waiter call, int limit, int queueSize) {
        return held + call.permits > limit + (long) queueSize * call.permits;
    }

    private void addCounted(Waiter call, int permits) {
        if (call.lane().key != null) {
            call.lane().wouldBeRejected += permits;
        }
        if (!call.keyOnly) {
            permitsOfCounted += permits;
        }
    }
}
