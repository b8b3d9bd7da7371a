package io.github.concurrencylimiter.internal.gate;

/** What {@link StorePermits} knows of one lane. Guarded by the gate's lock. After a change, the queue must look again. */
final class LaneInStore implements PermitSource.LaneState {

    private static final int NOT_REFUSED = -1;

    private final Lane lane;
    private int claims;
    private int shareHints;
    private int refusedShare = NOT_REFUSED;

    private LaneInStore(Lane lane) {
        this.lane = lane;
    }

    static LaneInStore of(Lane lane) {
        if (lane.inSource instanceof LaneInStore known) {
            return known;
        }
        LaneInStore state = new LaneInStore(lane);
        lane.inSource = state;
        return state;
    }

    @Override
    public int waitersAskedFor() {
        return claims;
    }

    /** A refusal says nothing about a share of another size. */
    @Override
    public boolean isShareHeldElsewhere() {
        return refusedShare == lane.share;
    }

    boolean hasUnclaimedWaiter() {
        return lane.waiting > claims;
    }

    void addClaims(int change) {
        claims += change;
    }

    /** To be read when a claim is sent, and given to {@link #pause} if it is refused. */
    int shareHints() {
        return shareHints;
    }

    /** Does nothing if a place was freed since the claim was sent, as no second hint would come. */
    void pause(int share, int shareHintsAtClaim) {
        if (shareHints == shareHintsAtClaim) {
            refusedShare = share;
        }
    }

    void resume() {
        refusedShare = NOT_REFUSED;
    }

    void onShareFreed() {
        shareHints++;
        resume();
    }
}
