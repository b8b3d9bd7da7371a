package io.github.concurrencylimiter;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A call that the lock-free path could not decide. It asks the gate for admission and, if admitted, is the receipt with
 * which the permit goes back.
 *
 * <p>Its outcome is set once, under the gate's lock. Grant, timeout, interrupt, eviction and cancellation race for that
 * one change, and the losers do nothing. The other fields are written under the lock too, before the outcome.
 */
abstract class Waiter {

    enum Outcome {
        UNDECIDED,
        ADMITTED,
        REJECTED,
        CANCELLED
    }

    /** What the call will do to be admitted. */
    enum Patience {
        WAITS,
        NEVER_WAITS,
        /** A nested call: it has a permit already, and takes only its key's share, without waiting. */
        KEY_ONLY
    }

    final @Nullable Key key;
    final boolean keyOnly;
    boolean mayWait;

    /** Set if the call would have waited, but was interrupted or timed out before it had a place. */
    Rejection.@Nullable Reason gaveUp;

    long arrival;
    long timeoutNanos;
    boolean needsWaking;
    boolean wasQueued;
    long queuedAt;
    long admittedAt;
    int runningAtAdmission;

    @Nullable
    Lane lane;

    Line.@Nullable Place placeInQueue;

    Line.@Nullable Place placeInLane;

    @Nullable
    Runnable storeRelease;

    // These two are guarded by the lock of the waiter's Timeouts.
    Line.@Nullable Place placeInTimeouts;
    long timedSince;

    private @Nullable Rejection rejection;
    private volatile Outcome outcome = Outcome.UNDECIDED;

    Waiter(@Nullable Key key, Patience patience) {
        this.key = key;
        this.keyOnly = patience == Patience.KEY_ONLY;
        this.mayWait = patience == Patience.WAITS;
    }

    /**
     * Tells the call that it was admitted or rejected, after {@link Gate#enter} had left it undecided. It runs once,
     * outside the lock, on whichever thread decided. If it throws, the gate takes the permit back and calls {@link
     * #wakeFailed}.
     */
    abstract void wake();

    void wakeFailed(Throwable failure) {
        Log.failure("A waiting call could not be woken", failure);
    }

    /** Whether a newcomer may take this call's place. Asked under the lock. */
    boolean evictable() {
        return true;
    }

    /** Whether another gate has already found this call a place in the queue. Asked under the lock. */
    boolean hasReservedPlace() {
        return false;
    }

    final boolean isDecided() {
        return outcome != Outcome.UNDECIDED;
    }

    final boolean isQueued() {
        return placeInQueue != null;
    }

    final Lane lane() {
        return Objects.requireNonNull(lane, "The call has not entered a gate");
    }

    final boolean isAdmitted() {
        return outcome == Outcome.ADMITTED;
    }

    /** Null unless the call was rejected. */
    final @Nullable Rejection rejection() {
        return outcome == Outcome.REJECTED ? rejection : null;
    }

    final void decide(Outcome outcome, @Nullable Rejection rejection) {
        this.rejection = rejection;
        this.outcome = outcome;
    }

    final long waitedNanos() {
        return wasQueued ? System.nanoTime() - queuedAt : 0;
    }
}
