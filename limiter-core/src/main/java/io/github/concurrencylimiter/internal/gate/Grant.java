package io.github.concurrencylimiter.internal.gate;

import org.jspecify.annotations.Nullable;

/**
 * Who takes what a store has granted. Guarded by the gate's lock.
 *
 * <p>During the round trip calls may have come and gone, and the limit changed. A grant goes to whoever is first in its
 * lane, if it suits that call. Otherwise it goes to the call that it was asked for, but never past a heavier one that was
 * ahead, which would starve.
 *
 * @param runningEverywhere the store's count with the grant, or {@link Reports#NO_CLUSTER_COUNT}
 */
record Grant(Admissions admissions, ClaimRequest request, int runningEverywhere) {

    @Nullable
    Waiter taker() {
        Waiter asker = request.asker();
        Waiter first = (asker.passesQueue && request.forNewcomer()) || keepsItsOwn(asker)
                ? null
                : admissions.queue.firstIn(asker.lane());
        if (first != null && suits(first)) {
            return first;
        }
        boolean wouldStarve =
                first != null && admissions.permitsFor(first) > request.permits() && isAhead(first, asker);
        return !asker.isDecided() && !wouldStarve && suits(asker) ? asker : null;
    }

    /** One who came before a newcomer may have been refused a moment before its permits were freed. */
    private boolean keepsItsOwn(Waiter asker) {
        if (!request.forNewcomer() || asker.isDecided()) {
            return false;
        }
        Waiter refused = admissions.queue.firstUnclaimedIn(asker.lane());
        return refused == null || !isAhead(refused, asker);
    }

    private boolean isAhead(Waiter waiter, Waiter asker) {
        return (waiter.arrival < asker.arrival || waiter.keepsTurn) && !admissions.queue.goesBefore(asker, waiter);
    }

    private boolean suits(Waiter waiter) {
        int limit = admissions.limitFor(waiter);
        boolean withinLimit =
                waiter.keyOnly || limit >= request.limit() || (runningEverywhere >= 0 && runningEverywhere <= limit);
        // A newcomer's claim has kept its place in the share. A nested call may have taken a waiter's.
        return waiter.keyOnly == request.keyOnly()
                && admissions.permitsFor(waiter) == request.permits()
                && withinLimit
                && (request.forNewcomer() || waiter.lane().hasRoomFor(waiter));
    }
}
