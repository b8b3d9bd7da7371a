package io.github.concurrencylimiter.internal.gate;

import java.util.ArrayList;
import java.util.List;

/** What {@link StorePermits} knows of one lane. Guarded by the gate's lock. After a change, the queue must look again. */
final class LaneInStore implements PermitSource.LaneState {

    private static final int NOT_REFUSED = -1;

    /** Kept by {@link ObservedQueue}. */
    int wouldWait;

    private final Lane lane;

    /** Those for its waiters that are under way, oldest first. */
    private final List<ClaimRequest> claims = new ArrayList<>();

    private int permitsClaimed;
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
        return claims.size();
    }

    /** A refusal says nothing about a share of another size. */
    @Override
    public boolean isShareHeldElsewhere() {
        return refusedShare == lane.share;
    }

    @Override
    public int permitsAskedFor() {
        return permitsClaimed;
    }

    void add(ClaimRequest claim) {
        claims.add(claim);
        permitsClaimed += claim.permits();
    }

    void remove(ClaimRequest claim) {
        claims.remove(claim);
        permitsClaimed -= claim.permits();
    }

    boolean hasClaimOf(int permits, int withheld, boolean keyOnly) {
        return claims.stream()
                .anyMatch(claim ->
                        claim.permits() == permits && claim.withheld() == withheld && claim.keyOnly() == keyOnly);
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
