package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.internal.support.Line;
import java.util.EnumMap;
import java.util.Map;
import java.util.NavigableSet;
import org.jspecify.annotations.Nullable;

/** The running and waiting calls of one key, or of the calls with no key. Guarded by the gate's lock. */
public final class Lane {

    /** The lane's waiters of one priority. */
    static final class Backlog {
        final Line<Waiter> waiters = new Line<>();

        /** Under round-robin, the backlog with the lowest turn goes next. */
        long turn;
    }

    final @Nullable Key key;

    /** How many permits the key may hold. */
    int share = Integer.MAX_VALUE;

    /** Whether that is the usual share, and so follows a change of it. */
    boolean hasUsualShare;

    /** Whether {@link TopKeys} lists it. */
    boolean isListed;

    /** How many permits it holds. Not kept for calls with no key, which mostly come and go without the lock. */
    long running;

    /** How many of those are held by calls that only observe-only let in. */
    long wouldBeRejected;

    /** How many calls wait, of all priorities. */
    int waiting;

    /** Those of them that have a permit already, in the order of service. Null if there are none. */
    @Nullable
    NavigableSet<Waiter> borrowers;

    /** How many borrowers wait for another key's share while they keep some of this one's from coming back. */
    int waitingHolders;

    /** Owned by the permit source. */
    PermitSource.LaneState inSource = PermitSource.LaneState.NONE;

    /** The waiter under which the queue lists this lane as able to run, and that waiter's rank. Null if it does not. */
    @Nullable
    Waiter readyWaiter;

    long rank;

    // Made when the first call waits, since most keyed calls never do.
    private @Nullable Map<Priority, Backlog> backlogs;

    Lane(@Nullable Key key) {
        this.key = key;
    }

    boolean hasRoomFor(Waiter waiter) {
        return running + waiter.weightInLane() <= share;
    }

    /** The same once those for whom the source has asked have their permits. */
    boolean willHaveRoomFor(Waiter waiter) {
        return !inSource.isShareHeldElsewhere()
                && running + inSource.permitsAskedFor() + waiter.weightInLane() <= share;
    }

    int waiting(Priority priority) {
        Backlog backlog = backlogs == null ? null : backlogs.get(priority);
        return backlog == null ? 0 : backlog.waiters.size();
    }

    Backlog backlog(Priority priority) {
        if (backlogs == null) {
            backlogs = new EnumMap<>(Priority.class);
        }
        return backlogs.computeIfAbsent(priority, unused -> new Backlog());
    }
}
