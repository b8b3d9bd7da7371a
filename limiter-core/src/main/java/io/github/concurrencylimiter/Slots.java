package io.github.concurrencylimiter;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/**
 * The count of running calls, changed without a lock.
 *
 * <p>Running is entries less exits. Both only grow, so reading entries first can only understate how many run now, and
 * a successful CAS on entries proves that the reading was not too low.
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
    private static final long ONE_ENTRY = 2;
    private static final int PAUSES_AFTER_A_LOST_RACE = 4;

    private final long stopsNewcomers;
    private volatile long entries;
    private volatile long exits;
    private volatile int limit;

    /** Entries that were no admission. Guarded by the gate's lock. */
    private long uncounted;

    Slots(int limit, boolean newcomersOvertake) {
        this.limit = limit;
        this.stopsNewcomers = newcomersOvertake ? 0 : GUARD;
    }

    /** Takes a slot for a newcomer who does not hold the gate's lock. */
    boolean tryEnter() {
        return take(stopsNewcomers);
    }

    /** Takes a slot whatever the guard says. Needs the gate's lock. */
    boolean take() {
        return take(0);
    }

    private boolean take(long stop) {
        while (true) {
            long seen = entries;
            if ((seen & stop) != 0 || (seen >>> 1) - exits >= limit) {
                return false;
            }
            if (ENTRIES.compareAndSet(this, seen, seen + ONE_ENTRY)) {
                return true;
            }
            backOff();
        }
    }

    /** Lets the winner finish with the cache line. Taking it straight back slows both sides. */
    private static void backOff() {
        for (int pause = 0; pause < PAUSES_AFTER_A_LOST_RACE; pause++) {
            Thread.onSpinWait();
        }
    }

    /** Frees a slot, and tells whether the gate must now look at its waiters. */
    boolean leave() {
        EXITS.getAndIncrement(this);
        return isGuarded();
    }

    /** How many run, if the guard is down and that is at least the given limit; otherwise {@link #UNSURE}. */
    int runningIfFull(int limit) {
        long seen = entries;
        long running = (seen >>> 1) - exits;
        return (seen & GUARD) == 0 && running >= limit ? (int) running : UNSURE;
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

    /** Frees a slot whose call was not admitted after all. Needs the gate's lock. */
    void giveBack() {
        uncounted++;
        EXITS.getAndIncrement(this);
    }

    /** Needs the gate's lock, and the guard up. */
    void setLimit(int limit) {
        this.limit = limit;
        // An empty entry, which fails the CAS of any newcomer who has read the old limit.
        ENTRIES.getAndAdd(this, ONE_ENTRY);
        giveBack();
    }

    /** Needs the gate's lock. */
    Reading read() {
        while (true) {
            long entered = entries;
            long left = exits;
            if (entries == entered) {
                return new Reading((int) ((entered >>> 1) - left), (entered >>> 1) - uncounted);
            }
        }
    }

    /** The slots taken at one instant, and ever. */
    record Reading(int taken, long everTaken) {}
}
