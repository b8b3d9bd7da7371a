package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.spi.PermitStore;

/**
 * Where a call's permits come from once the gate's rules say that it is next: this JVM's own count, or a store that
 * several JVMs share. Called under the gate's lock, unless a method says otherwise.
 */
public interface PermitSource {

    /** Makes the source of one gate. */
    @FunctionalInterface
    interface Factory {
        PermitSource create(Gate gate, Admissions admissions);
    }

    /** What a source that answers later keeps for one lane, as far as the queue and the gate's rules need to know. */
    interface LaneState {

        /** Bounds the walk to the first waiter for whom the source has not asked. */
        int MAX_WAITERS_ASKED_FOR = 250;

        LaneState NONE = new LaneState() {
            @Override
            public int waitersAskedFor() {
                return 0;
            }

            @Override
            public int permitsAskedFor() {
                return 0;
            }

            @Override
            public boolean isShareHeldElsewhere() {
                return false;
            }
        };

        /** For how many of the lane's waiters an answer is due. It goes to the first, whoever they are by then. */
        int waitersAskedFor();

        int permitsAskedFor();

        /** Whether other JVMs hold the key's share, so that its waiters cannot run. */
        boolean isShareHeldElsewhere();
    }

    static Factory local() {
        return (gate, admissions) -> new LocalPermits(gate.name(), admissions);
    }

    static Factory in(PermitStore store) {
        return (gate, admissions) -> new StorePermits(gate, admissions, store);
    }

    /** Whether {@link Slots} alone can admit a call, which may then pass the gate without its lock. */
    boolean isLocal();

    /** Called once, without the lock, when the gate is whole. */
    default void start() {}

    /** The limit, given the one that this JVM's own settings and rule make. */
    default int limitInForce(int own) {
        return own;
    }

    /** Has every JVM whose own limit is the first number use the second. Called without the lock, and blocks. */
    void changeLimitEverywhere(int own, int limit);

    /** Throws for a call that this source could never admit. Called without the lock, before the call arrives. */
    default void check(Waiter newcomer) {}

    /** Under observe-only, starts to find out whether a newcomer would be rejected. If this is false, the gate can tell. */
    default boolean observe(Waiter newcomer, Followups after) {
        return false;
    }

    /** Admits a newcomer whom no waiter goes before, or starts to find out. If this is false, it has done neither. */
    boolean request(Waiter newcomer, Followups after);

    /** Gives every free permit to a waiter who can use it, or starts to. */
    void serveWaiters(Followups after);

    /** A call has left without permits from this source. */
    default void onCallLeft(Waiter waiter, Followups after) {}

    /** An admitted call has ended. Called without the lock, before the gate takes its permits back. */
    default void release(Waiter waiter) {}

    /** The gate has taken back the permits of an admitted call. */
    default void onCallEnded(Waiter waiter) {}

    default void onSettingsChanged() {}

    /** A waiter's time has run out. If this is true, the source will admit or reject it with an answer that is due. */
    default boolean delaysTimeoutOf(Waiter waiter) {
        return false;
    }

    /** The permits that all JVMs hold, as last heard, or {@link Reports#NO_CLUSTER_COUNT}. */
    default int runningEverywhere() {
        return Reports.NO_CLUSTER_COUNT;
    }
}
