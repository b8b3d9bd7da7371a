package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.internal.support.Line;
import io.github.concurrencylimiter.internal.support.Log;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A call that the lock-free path could not decide. It asks the gate for admission and, if admitted, is the receipt with
 * which its permits go back.
 *
 * <p>Its outcome is set once, under the gate's lock. Grant, timeout, interrupt, eviction and cancellation race for that
 * one change, and the losers do nothing. The other fields are written under the lock too, before the outcome.
 */
public abstract class Waiter {

    enum Outcome {
        ADMITTED,
        /** It left the queue with the permits of a call around it. */
        BORROWED,
        REJECTED,
        CANCELLED
    }

    /** What the call will do to be admitted. */
    public enum Patience {
        WAITS,
        NEVER_WAITS,
        /** A nested call: it has a permit already, and takes only its key's share, ahead of those who have none. */
        KEY_ONLY,
        /** A nested call that is heavier than its lender: it takes the difference at once, whoever waits. */
        AHEAD_OF_QUEUE
    }

    final CallOptions options;
    final boolean keyOnly;
    final boolean passesQueue;

    /** Its key's share, as {@link KeyShare#of} gave it for this call. */
    int share = Integer.MAX_VALUE;

    /** That of its options, unless the permit source allows less. */
    int weight;

    /** How long it may wait; zero if not at all. */
    long timeoutNanos;

    /** Set if the call would have waited, but was interrupted or timed out before it had a place. */
    @Nullable
    Reason gaveUp;

    boolean needsWaking;

    // Kept by the queue.
    long arrival;
    boolean keepsTurn;
    boolean wasQueued;
    long queuedAt;

    @Nullable
    Lane lane;

    Line.@Nullable Place<Waiter> placeInQueue;
    Line.@Nullable Place<Waiter> placeInLane;

    /** The keys whose shares cannot come back while it waits, and their lanes. Only a borrower has any. */
    List<Key> heldKeys = List.of();

    List<Lane> heldLanes = List.of();

    // What it took, and so gives back.
    int permits;
    boolean wouldBeRejected;

    /** Returns its permits to the permit source, if that has any of its own. */
    @Nullable
    Runnable giveBack;

    // Its sample, for the limit rule.
    long admittedAt;
    int runningAtAdmission;

    /** A borrower has told the rule of an overload, which this call's own end must not contradict. */
    boolean isSampled;

    @Nullable
    Loan lender;

    private @Nullable Rejection rejection;
    /** Null until it is decided. */
    private volatile @Nullable Outcome outcome;

    protected Waiter(CallOptions options, Patience patience) {
        this.options = options;
        this.weight = options.weight();
        this.keyOnly = patience == Patience.KEY_ONLY;
        this.passesQueue = keyOnly || patience == Patience.AHEAD_OF_QUEUE;
        this.timeoutNanos = patience == Patience.WAITS || keyOnly ? options.maxWaitNanos() : 0;
    }

    /** Names the keys whose shares the calls around a borrower hold, before it enters. */
    public final void setHeldKeys(List<Key> keys) {
        heldKeys = keys;
    }

    /**
     * Tells the call that it was admitted or rejected, after {@link Gate#enter} had left it undecided. It runs once,
     * outside the lock, on whichever thread decided. If it throws, the gate takes the permits back and calls {@link
     * #wakeFailed}.
     */
    protected abstract void wake();

    protected void wakeFailed(Throwable failure) {
        Log.warn("A waiting call could not be woken", failure);
    }

    public final boolean isDecided() {
        return outcome != null;
    }

    public final boolean isAdmitted() {
        return outcome == Outcome.ADMITTED;
    }

    /** Null unless the call was rejected. */
    public final @Nullable Rejection rejection() {
        return outcome == Outcome.REJECTED ? rejection : null;
    }

    /** The loan that the call was given while it waited, and must take back. Null if it had another outcome. */
    public final @Nullable Loan lender() {
        return outcome == Outcome.BORROWED ? lender : null;
    }

    /** Whether it was admitted, with more than a place in its key's share. */
    public final boolean holdsPermits() {
        return isAdmitted() && !keyOnly;
    }

    /** How many permits it took, once it is admitted. */
    public final int permits() {
        return permits;
    }

    public final CallOptions options() {
        return options;
    }

    /** Once it has entered: the shorter of its own bound and the queue's. Zero if it may not wait. */
    protected final long timeoutNanos() {
        return timeoutNanos;
    }

    /** How long it may still wait, after a wait of this length. */
    protected final long timeoutAfter(long waitedNanos) {
        return timeoutNanos == Long.MAX_VALUE ? timeoutNanos : Math.max(0, timeoutNanos - waitedNanos);
    }

    /** False before {@link Gate#enter}, and if that threw for the call's key. */
    protected final boolean hasEntered() {
        return lane != null;
    }

    final Priority priority() {
        return options.priority();
    }

    /** Its weight, or its key's whole share if that is less. */
    final int weightInLane() {
        return Math.max(1, Math.min(weight, lane().share));
    }

    final boolean isQueued() {
        return placeInQueue != null;
    }

    final Lane lane() {
        return Objects.requireNonNull(lane, "The call has not entered a gate");
    }

    final void decide(Outcome outcome, @Nullable Rejection rejection) {
        this.rejection = rejection;
        this.outcome = outcome;
    }

    final long waitedNanos() {
        return wasQueued ? System.nanoTime() - queuedAt : 0;
    }
}
