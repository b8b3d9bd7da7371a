package io.github.concurrencylimiter;

import io.github.concurrencylimiter.Waiter.Patience;
import java.time.Duration;

/**
 * The gate at which submitters wait under {@link SaturationPolicy#BLOCK}. It has a place for each of the executor's
 * permits and each place in its queue.
 *
 * <p>A task takes its place here before it enters the executor's gate, and gives it back after it has left that gate. So
 * whoever has a place here finds room there.
 */
final class Room {

    private final Gate tasks;
    private final Gate submitters;

    Room(Gate tasks, Duration blockTimeout) {
        this.tasks = tasks;
        this.submitters = new Gate(
                GateSpec.firstInFirstOut(tasks.name(), false),
                Settings.fixed(places(), Integer.MAX_VALUE, blockTimeout),
                new YieldingLock());
    }

    boolean tryEnter() {
        return submitters.tryEnter();
    }

    /** Takes a place, or throws a rejection that is counted and worded as the executor's. */
    void enter(Patience patience, long mostNanos) {
        Rejection refused =
                BlockingWaiter.await(submitters, null, patience, mostNanos).rejection();
        if (refused != null) {
            throw new CallRejectedException(
                    tasks.rejectOutside(refused.reason(), refused.waited().toNanos()));
        }
    }

    void leave() {
        submitters.leave();
    }

    /** Follows a change of the executor's settings. Of two changes at once, the slower one puts the result right. */
    void resize() {
        int places;
        do {
            places = places();
            submitters.setMaxConcurrent(places);
        } while (places != places());
    }

    void close() {
        submitters.close();
        submitters.rejectWaiters();
    }

    private int places() {
        LimiterStats stats = tasks.stats();
        return (int) Math.min(Integer.MAX_VALUE, (long) stats.limit() + stats.queueSize());
    }
}
