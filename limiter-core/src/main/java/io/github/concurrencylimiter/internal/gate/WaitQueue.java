package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.internal.gate.Lane.Backlog;
import io.github.concurrencylimiter.internal.support.Line;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait for a permit, and which of them goes next. Guarded by the gate's lock.
 *
 * <p>Every waiter stands in the line of its priority, and in its key's lane. A keyed lane exists exactly while it has
 * calls. It is ready exactly while its first waiter fits in the key's share, and is then listed by that waiter's priority
 * and rank. Finding the next waiter therefore never steps over those whom their keys hold back. While the permit source
 * is asking for the first waiters of a lane, the one behind them counts as its first.
 *
 * <p>A borrower, who waits only for its key's share, goes before all others. They may be waiting for the permit that it has.
 */
public final class WaitQueue {

    private static final Priority[] HIGHEST_FIRST = {Priority.HIGH, Priority.NORMAL, Priority.LOW};
    private static final Priority[] LOWEST_FIRST = Priority.values();

    /** A call that first asked the permit source goes ahead of those who came during its round trip. */
    private static final Comparator<Waiter> BY_ARRIVAL = (one, other) -> Long.compare(one.arrival, other.arrival);

    private static final Comparator<Waiter> BY_PRIORITY_AND_ARRIVAL =
            Comparator.comparing(Waiter::priority).reversed().thenComparing(BY_ARRIVAL);

    /** More than a key's turn can ever be, and small enough to be multiplied by the waiters that a source asks for. */
    private static final long TURNS_PER_ANSWER_DUE = 1L << 52;

    private final boolean newestFirst;
    private final @Nullable RoundRobin roundRobin;
    private final Map<Priority, Line<Waiter>> lines = new EnumMap<>(Priority.class);
    private final Lane unkeyed = new Lane(null);
    private final Map<Key, Lane> lanes = new HashMap<>();
    final TopKeys topKeys = new TopKeys(lanes.values());
    private final TreeSet<Lane> ready = new TreeSet<>(WaitQueue::compareReady);
    private int usualShare = Integer.MAX_VALUE;
    private long arrivals;
    private int size;

    WaitQueue(QueueOrder order) {
        this.newestFirst = order == QueueOrder.NEWEST_FIRST;
        this.roundRobin = order == QueueOrder.ROUND_ROBIN ? new RoundRobin() : null;
    }

    /** Numbers a newcomer and finds its lane, which {@link #remove} drops again if the call comes to nothing. */
    void register(Waiter newcomer) {
        if (!newcomer.heldKeys.isEmpty()) {
            newcomer.heldLanes = newcomer.heldKeys.stream()
                    .map(lanes::get)
                    .filter(Objects::nonNull)
                    .toList();
        }
        newcomer.lane = openLane(newcomer.options.key(), newcomer.share);
        newcomer.arrival = arrivals++;
    }

    /** Finds or makes a key's lane, whose share is the latest that any of its calls was given. */
    Lane openLane(@Nullable Key key, int share) {
        // Not computeIfAbsent, which is too large for the compiler to inline.
        Lane lane = key == null ? unkeyed : lanes.get(key);
        if (lane == null) {
            lane = new Lane(key);
            lanes.put(key, lane);
        }
        lane.hasUsualShare = share == KeyShare.USUAL;
        setShare(lane, lane.hasUsualShare ? usualShare : share);
        return lane;
    }

    void setUsualShare(int share) {
        if (share != usualShare) {
            usualShare = share;
            lanes.values().stream().filter(lane -> lane.hasUsualShare).forEach(lane -> setShare(lane, share));
        }
    }

    private void setShare(Lane lane, int share) {
        if (lane.share != share) {
            lane.share = share;
            if (lane.waiting > 0) {
                refresh(lane);
            }
        }
    }

    @Nullable
    Lane laneOf(Key key) {
        return lanes.get(key);
    }

    int size() {
        return size;
    }

    /** The waiter who should have the next permits, among those whose key has room. */
    @Nullable
    Waiter next() {
        if (ready.isEmpty()) {
            return unkeyed.readyWaiter;
        }
        Lane keyed = ready.first();
        return (unkeyed.readyWaiter != null && compareReady(unkeyed, keyed) < 0 ? unkeyed : keyed).readyWaiter;
    }

    /** The waiter who goes first in this lane, whether or not it fits. */
    @Nullable
    Waiter firstIn(Lane lane) {
        return waiterAt(lane, 0);
    }

    /** The same among those for whom the permit source has not asked. */
    @Nullable
    Waiter firstUnclaimedIn(Lane lane) {
        return waiterAt(lane, lane.inSource.waitersAskedFor());
    }

    private @Nullable Waiter waiterAt(Lane lane, int position) {
        if (lane.borrowers == null) {
            return inBacklogsAt(lane, position);
        }
        if (position < lane.borrowers.size()) {
            return lane.borrowers.stream().skip(position).findFirst().orElseThrow();
        }
        int ahead = position - lane.borrowers.size();
        for (int i = 0; i < lane.waiting; i++) {
            Waiter waiter = Objects.requireNonNull(inBacklogsAt(lane, i));
            if (!waiter.keyOnly && ahead-- == 0) {
                return waiter;
            }
        }
        return null;
    }

    private @Nullable Waiter inBacklogsAt(Lane lane, int position) {
        int ahead = position;
        for (int i = 0; position < lane.waiting && i < HIGHEST_FIRST.length; i++) {
            int waiting = lane.waiting(HIGHEST_FIRST[i]);
            if (ahead < waiting) {
                return lane.backlog(HIGHEST_FIRST[i]).waiters.get(newestFirst ? waiting - 1 - ahead : ahead);
            }
            ahead -= waiting;
        }
        return null;
    }

    /** Whether the newcomer would be served before this waiter, or there is none. */
    boolean goesBefore(Waiter newcomer, @Nullable Waiter waiter) {
        if (waiter == null) {
            return true;
        }
        if (waiter.keyOnly || newcomer.keyOnly) {
            return newcomer.keyOnly && (!waiter.keyOnly || BY_PRIORITY_AND_ARRIVAL.compare(newcomer, waiter) < 0);
        }
        return newcomer.priority().compareTo(waiter.priority()) > 0
                || (newestFirst && newcomer.priority() == waiter.priority() && !waiter.keepsTurn);
    }

    /**
     * Under newest-first, a heavy waiter whom this newcomer has passed now counts as newer than any call to come. Or light
     * calls would take each permit that is freed for it, and it would starve with no overload at all.
     */
    void onOvertakenBy(Waiter newcomer) {
        if (newestFirst && size > 0 && !newcomer.passesQueue) {
            Waiter nextOfKey = firstUnclaimedIn(newcomer.lane());
            keepTurnOf(next(), newcomer.priority());
            keepTurnOf(nextOfKey, newcomer.priority());
        }
    }

    private void keepTurnOf(@Nullable Waiter waiter, Priority among) {
        if (waiter != null
                && waiter.priority() == among
                && waiter.weightInLane() > 1
                && !waiter.keepsTurn
                && !waiter.keyOnly) {
            Line<Waiter> line = line(among);
            Line<Waiter> ofKey = waiter.lane().backlog(among).waiters;
            line.remove(Objects.requireNonNull(waiter.placeInQueue));
            ofKey.remove(Objects.requireNonNull(waiter.placeInLane));
            waiter.keepsTurn = true;
            waiter.arrival = Long.MAX_VALUE - waiter.arrival;
            waiter.placeInQueue = line.addInOrder(waiter, BY_ARRIVAL);
            waiter.placeInLane = ofKey.addInOrder(waiter, BY_ARRIVAL);
            refresh(waiter.lane());
        }
    }

    /** The oldest waiter of the highest priority that has any. */
    @Nullable
    Waiter oldest() {
        for (Priority priority : HIGHEST_FIRST) {
            if (line(priority).size() > 0) {
                return oldest(priority);
            }
        }
        return null;
    }

    @Nullable
    Waiter oldest(Priority priority) {
        return line(priority).oldest();
    }

    @Nullable
    Waiter servedLast(Priority priority) {
        return roundRobin != null ? roundRobin.servedLast(priority) : servedLast(line(priority));
    }

    /** Of the waiters with a lower priority than this, the one who would be served last. */
    @Nullable
    Waiter lastBelow(Priority priority) {
        for (int i = 0; LOWEST_FIRST[i] != priority; i++) {
            if (line(LOWEST_FIRST[i]).size() > 0) {
                return servedLast(LOWEST_FIRST[i]);
            }
        }
        return null;
    }

    /** The same within one lane. */
    @Nullable
    Waiter lastBelow(Priority priority, Lane lane) {
        for (int i = 0; LOWEST_FIRST[i] != priority; i++) {
            if (lane.waiting(LOWEST_FIRST[i]) > 0) {
                return servedLast(lane.backlog(LOWEST_FIRST[i]).waiters);
            }
        }
        return null;
    }

    void add(Waiter waiter) {
        Lane lane = waiter.lane();
        Backlog backlog = lane.backlog(waiter.priority());
        if (roundRobin != null) {
            roundRobin.beforeChange(backlog, waiter.priority());
        }
        waiter.placeInQueue = line(waiter.priority()).addInOrder(waiter, BY_ARRIVAL);
        waiter.placeInLane = backlog.waiters.addInOrder(waiter, BY_ARRIVAL);
        if (waiter.keyOnly) {
            addBorrower(waiter);
        }
        waiter.wasQueued = true;
        waiter.queuedAt = System.nanoTime();
        lane.waiting++;
        size++;
        if (roundRobin != null) {
            roundRobin.afterChange(backlog, waiter.priority(), false);
        }
        refresh(lane);
    }

    /** Forgets a call that is being decided, whether or not it had a place. It was served if it has permits. */
    void remove(Waiter waiter) {
        Lane lane = waiter.lane();
        Line.Place<Waiter> place = waiter.placeInQueue;
        if (place != null) {
            Backlog backlog = lane.backlog(waiter.priority());
            if (roundRobin != null) {
                roundRobin.beforeChange(backlog, waiter.priority());
            }
            line(waiter.priority()).remove(place);
            backlog.waiters.remove(Objects.requireNonNull(waiter.placeInLane));
            if (waiter.keyOnly) {
                removeBorrower(waiter);
            }
            waiter.placeInQueue = null;
            waiter.placeInLane = null;
            lane.waiting--;
            size--;
            if (roundRobin != null) {
                roundRobin.afterChange(backlog, waiter.priority(), waiter.permits > 0);
            }
        }
        refresh(lane);
    }

    private static void addBorrower(Waiter borrower) {
        Lane lane = borrower.lane();
        if (lane.borrowers == null) {
            lane.borrowers = new TreeSet<>(BY_PRIORITY_AND_ARRIVAL);
        }
        lane.borrowers.add(borrower);
        for (Lane held : borrower.heldLanes) {
            held.waitingHolders++;
        }
    }

    private static void removeBorrower(Waiter borrower) {
        Lane lane = borrower.lane();
        Objects.requireNonNull(lane.borrowers).remove(borrower);
        if (lane.borrowers.isEmpty()) {
            lane.borrowers = null;
        }
        for (Lane held : borrower.heldLanes) {
            held.waitingHolders--;
        }
    }

    void addRunning(Lane lane, int permits) {
        if (lane.key != null) {
            lane.running += permits;
            refresh(lane);
        }
    }

    /** Lists a lane as ready or not, or drops it. */
    void refresh(Lane lane) {
        if (lane.waiting > 0 || lane.readyWaiter != null) {
            relist(lane);
        }
        Key key = lane.key;
        if (key != null && lane.waiting == 0 && lane.running == 0 && lane.inSource.waitersAskedFor() == 0) {
            lanes.remove(key.itself(), lane);
            topKeys.onDropped(lane);
        } else if (key != null) {
            topKeys.onChanged(lane);
        }
    }

    /** The unkeyed lane stays out of the sorted set, which saves time. */
    private void relist(Lane lane) {
        if (lane.key != null && lane.readyWaiter != null) {
            ready.remove(lane);
        }
        lane.readyWaiter = null;
        Waiter first = firstUnclaimedIn(lane);
        if (first != null && lane.willHaveRoomFor(first)) {
            lane.readyWaiter = first;
            lane.rank = rankOf(first);
            if (lane.key != null) {
                ready.add(lane);
            }
        }
    }

    /** Within one priority, the lowest rank goes next. A turn ends only with a grant, so answers that are due count before it. */
    private long rankOf(Waiter waiter) {
        if (roundRobin != null) {
            Lane lane = waiter.lane();
            long answersDue = lane.inSource.waitersAskedFor();
            // Those for a higher priority use up turns of that priority.
            for (int i = 0; answersDue > 0 && HIGHEST_FIRST[i] != waiter.priority(); i++) {
                answersDue -= lane.waiting(HIGHEST_FIRST[i]);
            }
            return answersDue * TURNS_PER_ANSWER_DUE + lane.backlog(waiter.priority()).turn;
        }
        return newestFirst ? -waiter.arrival : waiter.arrival;
    }

    private static int compareReady(Lane one, Lane other) {
        Waiter ofOne = Objects.requireNonNull(one.readyWaiter);
        Waiter ofOther = Objects.requireNonNull(other.readyWaiter);
        if (ofOne.keyOnly != ofOther.keyOnly) {
            return ofOne.keyOnly ? -1 : 1;
        }
        int byPriority = ofOther.priority().compareTo(ofOne.priority());
        return byPriority != 0 ? byPriority : Long.compare(one.rank, other.rank);
    }

    private @Nullable Waiter servedLast(Line<Waiter> waiters) {
        return newestFirst ? waiters.oldest() : waiters.newest();
    }

    private Line<Waiter> line(Priority priority) {
        return lines.computeIfAbsent(priority, unused -> new Line<>());
    }
}
