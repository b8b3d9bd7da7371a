package io.github.concurrencylimiter;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait for a permit, and which of them goes next. Guarded by the gate's lock.
 *
 * <p>Every waiter stands in the whole queue and in its key's lane. A keyed lane exists exactly while it has calls, and
 * is ready exactly while it has a waiter and room for it. Finding the next waiter therefore never steps over those whom
 * their keys hold back.
 */
final class WaitQueue {

    private final boolean newestFirst;
    private final int sharePerKey;
    private final Line all = new Line();
    private final Lane unkeyed = new Lane(null, Integer.MAX_VALUE);
    private final Map<Key, Lane> lanes = new HashMap<>();
    private final TreeSet<Lane> ready = new TreeSet<>(Comparator.comparingLong(lane -> lane.rank));
    private final Set<Lane> paused = new LinkedHashSet<>();
    private long arrivals;

    WaitQueue(boolean newestFirst, int sharePerKey) {
        this.newestFirst = newestFirst;
        this.sharePerKey = sharePerKey;
    }

    /** Numbers a newcomer and finds its lane, which {@link #remove} drops again if the call comes to nothing. */
    void register(Waiter waiter) {
        waiter.lane =
                waiter.key == null ? unkeyed : lanes.computeIfAbsent(waiter.key, key -> new Lane(key, sharePerKey));
        waiter.arrival = arrivals++;
    }

    int size() {
        return all.size();
    }

    @Nullable
    Waiter oldest() {
        return all.oldest();
    }

    /** The waiter who should have the next permit, among those whose key has room. */
    @Nullable
    Waiter next() {
        Waiter withoutKey = headOf(unkeyed);
        if (ready.isEmpty()) {
            return withoutKey;
        }
        Lane lane = ready.first();
        return withoutKey != null && rankOf(withoutKey) < lane.rank ? withoutKey : headOf(lane);
    }

    void add(Waiter waiter) {
        Lane lane = waiter.lane();
        waiter.placeInQueue = all.add(waiter);
        waiter.placeInLane = lane.waiters.add(waiter);
        waiter.wasQueued = true;
        waiter.queuedAt = System.nanoTime();
        refresh(lane);
    }

    /** Forgets a call that has been decided, whether or not it had a place. */
    void remove(Waiter waiter) {
        Lane lane = waiter.lane();
        if (waiter.placeInQueue != null) {
            all.remove(waiter.placeInQueue);
            lane.waiters.remove(Objects.requireNonNull(waiter.placeInLane));
            waiter.placeInQueue = null;
            waiter.placeInLane = null;
        }
        refresh(lane);
    }

    void addRunning(Lane lane, int change) {
        if (lane.key != null) {
            lane.running += change;
            refresh(lane);
        }
    }

    /** Sets a lane aside while other JVMs hold its share, or takes it back. A paused lane without waiters resumes. */
    void setPaused(Lane lane, boolean pause) {
        paused.remove(lane);
        lane.paused = pause && lane.key != null;
        if (lane.paused) {
            paused.add(lane);
        }
        refresh(lane);
    }

    int pausedLanes() {
        return paused.size();
    }

    /** The head of the paused lane that has gone longest without a turn. That lane then goes last. */
    Waiter rotatePaused() {
        Lane lane = paused.iterator().next();
        paused.remove(lane);
        paused.add(lane);
        return Objects.requireNonNull(headOf(lane));
    }

    private void refresh(Lane lane) {
        if (lane.key == null) {
            return;
        }
        if (lane.ready) {
            ready.remove(lane);
        }
        Waiter head = headOf(lane);
        lane.ready = false;
        if (head == null) {
            if (lane.paused) {
                lane.paused = false;
                paused.remove(lane);
            }
            if (lane.running == 0) {
                lanes.remove(lane.key.itself(), lane);
            }
        } else if (lane.hasRoom() && !lane.paused) {
            lane.rank = rankOf(head);
            lane.ready = ready.add(lane);
        }
    }

    private @Nullable Waiter headOf(Lane lane) {
        return newestFirst ? lane.waiters.newest() : lane.waiters.oldest();
    }

    private long rankOf(Waiter waiter) {
        return newestFirst ? -waiter.arrival : waiter.arrival;
    }
}
