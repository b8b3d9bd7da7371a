package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.spi.Claim.Status;

/**
 * How many more claims are worth sending to a store for the calls that wait. Guarded by the gate's lock.
 *
 * <p>Each sign of a free permit adds one, and each claim spends one when it is sent, so a sign that comes during the
 * round trip is not lost. A full store is thus asked once for each hint, and one with room for all of that room at once.
 */
final class ClaimBudget {

    private int claims = 1;

    /** The free permits that the last refused claim needed: its own, and the reserves that it had to leave. */
    private long lastRefusedNeed;

    boolean isEmpty() {
        return claims == 0;
    }

    void spend() {
        claims--;
    }

    void onPermitFreed() {
        // Saturates, as nothing spends while no call waits.
        claims = Math.max(claims, claims + 1);
    }

    void allowOne() {
        claims = Math.max(claims, 1);
    }

    /** The last refusal says nothing about a waiter who is lighter, or may use a reserve. */
    void onNext(long need) {
        if (need < lastRefusedNeed) {
            allowOne();
        }
    }

    /**
     * Learns from an answer.
     *
     * @param unclaimed how many permits seem free, beyond those that are being claimed
     * @param wasLast whether no other claim is under way
     */
    void onAnswer(Status status, long need, int unclaimed, boolean wasLast) {
        if (status == Status.FULL) {
            lastRefusedNeed = need;
            return;
        }
        if (status == Status.KEY_FULL) {
            // The permit that it was meant for may suit another key.
            onPermitFreed();
        }
        if (status != Status.UNAVAILABLE) {
            claims = Math.max(claims, unclaimed);
        }
        if (wasLast) {
            // Even if it will be refused: a fair store keeps a turn only for a JVM that has asked.
            allowOne();
        }
    }

    /** Drops what could not be spent, and would be stale by the time it can. Each claim under way may need a retry. */
    void trimTo(int claimsUnderWay) {
        claims = Math.min(claims, Math.max(1, claimsUnderWay));
    }
}
