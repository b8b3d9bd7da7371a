package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.internal.support.Timer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/**
 * The count of permits that are held, changed without a lock.
 *
 * <p>That count is entries less exits. Both only grow, so reading entries first can only understate how many are held
 * now, and a successful CAS on entries proves that the reading was not too low.
 *
 * <p>The lowest bit of entries is the guard. While it is up, newcomers and leavers must go to the gate's lock. A leaver
 * adds its exit and then reads the guard; the gate raises the guard and then reads the exits. One of them sees the
 * other, so no wake-up is lost.
 */
final class Slots {

    /** From {@link #runningIfFull}: only the gate's lock can tell. */
    static final int UNSURE = -1;

    private static final AtomicLongFieldUpdater<Slots> ENTRIES =
            AtomicLongFieldUpdater.newUpdater(Slots.class, "entries");
    private static final AtomicLongFieldUpdater<Slots> EXITS = AtomicLongFieldUpdater.newUpdater(Slots.class, "exits");

    private static final long GUARD = 1;

    /** Both counts step over the guard's bit, so their difference stays right even if they wrap. */
    private static final long ONE_PERMIT = 2;

    /** About as long as the winner of a race needs for an empty call. */
    private static final int PAUSES_AFTER_A_LOST_RACE = 4;

    private volatile long entries;
    private volatile long exits;
    private volatile int limit;
    private volatile boolean newcomersOvertake;

    /** The part of entries that stands for no call: weights above 1, and changes of the limit. Added ahead of them. */
    private final AtomicLong notCalls = new AtomicLong();

    private final Peak peak;

    /** Guarded by the gate's lock. */
    private long admitted;

    Slots(int limit, Timer timer) {
        this.limit = limit;
        this.peak = new Peak(timer, this::running);
    }

    /** As {@link #take}, for a newcomer who does not hold the gate's lock. */
    int tryEnter(int weight, int withheld) {
        return take(weight, withheld, GUARD);
    }

    /**
     * Takes permits whatever the guard says. Needs the gate's lock.
     *
     * @param withheld how many must stay free
     * @return how many it took: none, or the weight, or all that it could ever have if the weight is more than that
     */
    int take(int weight, int withheld) {
        return take(weight, withheld, 0);
    }

    private int take(int weight, int withheld, long stop) {
        while (true) {
            long seen = entries;
            if ((seen & stop) != 0 && !newcomersOvertake) {
                return 0;
            }
            int usable = limit - withheld;
            int permits = permitsFor(weight, usable);
            long running = runningAt(seen);
            if (running + permits > usable) {
                return 0;
            }
            if (tryAdd(seen, permits, running)) {
                return permits;
            }
            backOff();
        }
    }

    /** Takes permits whatever the limit says, and tells how many were held before. Needs the gate's lock. */
    long takeBeyondLimit(int permits) {
        while (true) {
            long seen = entries;
            long running = runningAt(seen);
            if (tryAdd(seen, permits, running)) {
                return running;
            }
        }
    }

    private boolean tryAdd(long seen, int permits, long running) {
        addNotCalls(permits - 1);
        if (!ENTRIES.compareAndSet(this, seen, seen + permits * ONE_PERMIT)) {
            addNotCalls(1 - permits);
            return false;
        }
        peak.note(running + permits);
        return true;
    }

    private void addNotCalls(int permits) {
        if (permits != 0) {
            notCalls.getAndAdd(permits * ONE_PERMIT);
        }
    }

    /** Lets the winner finish with the cache line. Taking it straight back slows both sides. */
    private static void backOff() {
        for (int pause = 0; pause < PAUSES_AFTER_A_LOST_RACE; pause++) {
            Thread.onSpinWait();
        }
    }

    /** Frees permits, and tells whether the gate must now look at its waiters. */
    boolean leave(int permits) {
        EXITS.getAndAdd(this, permits * ONE_PERMIT);
        return isGuarded();
    }

    /** How many permits are held, if the guard is down and such a call does not fit; otherwise {@link #UNSURE}. */
    int runningIfFull(int weight, int usable) {
        long seen = entries;
        long running = runningAt(seen);
        return (seen & GUARD) == 0 && !fits(weight, running, usable) ? saturated(Math.max(0, running)) : UNSURE;
    }

    /** Only a glimpse: by the time it returns, a caller without the lock may have changed the answer. */
    boolean hasRoom(int weight, int withheld) {
        return fits(weight, running(), limit - withheld);
    }

    /** How many permits a call of this weight would take now. */
    int cap(int weight, int withheld) {
        return permitsFor(weight, limit - withheld);
    }

    private static boolean fits(int weight, long running, int usable) {
        return running + permitsFor(weight, usable) <= usable;
    }

    /** The first case is apart so that the compiler can make it a constant, which saves a tenth of a call. */
    private static int permitsFor(int weight, int usable) {
        return weight == 1 ? 1 : Math.max(1, Math.min(weight, usable));
    }

    boolean isGuarded() {
        return (entries & GUARD) != 0;
    }

    /** Needs the gate's lock. */
    void setGuarded(boolean guarded) {
        if (guarded != isGuarded()) {
            ENTRIES.getAndAdd(this, guarded ? GUARD : -GUARD);
        }
    }

    /** Lets newcomers ignore the guard, which leavers still obey. Needs the gate's lock. */
    void setNewcomersOvertake(boolean overtake) {
        if (overtake != newcomersOvertake) {
            newcomersOvertake = overtake;
        }
    }

    /** Needs the gate's lock, and the guard up. */
    void setLimit(int limit) {
        // Or a newcomer could count the empty entry below into the peak.
        setNewcomersOvertake(false);
        this.limit = limit;
        // An empty entry, which fails the CAS of any newcomer who has read the old limit.
        addNotCalls(1);
        ENTRIES.getAndAdd(this, ONE_PERMIT);
        EXITS.getAndAdd(this, ONE_PERMIT);
    }

    /** The permits held at one instant. */
    int running() {
        while (true) {
            long seen = entries;
            long running = runningAt(seen);
            if (entries == seen) {
                return saturated(running);
            }
        }
    }

    /** How many calls ever took permits. Needs the gate's lock. */
    long admitted() {
        // A weighted call that is entering just now makes the difference too low, and a total must never fall.
        admitted = Math.max(admitted, (entries - notCalls.get()) >> 1);
        return admitted;
    }

    int peak() {
        return saturated(peak.get());
    }

    private long runningAt(long seenEntries) {
        return (seenEntries - exits) >> 1;
    }

    private static int saturated(long permits) {
        return (int) Math.min(Integer.MAX_VALUE, permits);
    }
}
