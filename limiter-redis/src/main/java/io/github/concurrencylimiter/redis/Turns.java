package io.github.concurrencylimiter.redis;

import io.github.concurrencylimiter.redis.Layout.Pool;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** This JVM's part in taking turns for one limiter: the lines that it may stand in, and what it holds of each pool. */
final class Turns {

    /** The permits that this JVM holds, by which Redis decides whether it may take a released one back out of turn. */
    record Holdings(int inAll, int inShare) {

        static final Holdings DECLINED = new Holdings(-1, -1);
    }

    /**
     * One claim in this many waits for its turn whatever the JVM holds. Otherwise a JVM could starve while the permits
     * beyond the others' equal parts are held by calls that never end.
     */
    private static final int DECLINE_ONE_IN = 8;

    private final Pool wholeLimit;
    private final Set<Pool> linesJoined = ConcurrentHashMap.newKeySet();
    private final Map<Pool, Integer> held = new ConcurrentHashMap<>();

    Turns(Pool wholeLimit) {
        this.wholeLimit = wholeLimit;
    }

    Holdings holdingsFor(Lease lease) {
        if (lease.keyOnly || !isWaiting() || ThreadLocalRandom.current().nextInt(DECLINE_ONE_IN) == 0) {
            return Holdings.DECLINED;
        }
        return new Holdings(
                held.getOrDefault(wholeLimit, 0), lease.share == null ? 0 : held.getOrDefault(lease.share, 0));
    }

    void addHeld(Lease lease, int leases) {
        int change = leases * lease.permits;
        if (!lease.keyOnly) {
            addHeld(wholeLimit, change);
        }
        if (lease.share != null) {
            addHeld(lease.share, change);
        }
    }

    private void addHeld(Pool pool, int change) {
        held.merge(pool, change, (count, more) -> count + more == 0 ? null : count + more);
    }

    /** Here and below, a null share stands for the whole limit. */
    void joined(@Nullable Pool share) {
        linesJoined.add(share == null ? wholeLimit : share);
    }

    /** Tells whether Redis may still have this JVM in that line. */
    boolean leave(@Nullable Pool share) {
        return linesJoined.remove(share == null ? wholeLimit : share);
    }

    boolean hasJoined(Pool share) {
        return linesJoined.contains(share);
    }

    boolean isWaiting() {
        return !linesJoined.isEmpty();
    }

    List<Operation> leaveAll() {
        return linesJoined.stream()
                .map(pool -> Operation.leave(pool.equals(wholeLimit) ? null : pool))
                .toList();
    }
}
