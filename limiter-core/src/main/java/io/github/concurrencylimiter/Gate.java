package io.github.concurrencylimiter;

import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.spi.Claim;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The one way in and out for every kind of call: blocking, async, keyed, adaptive, shared, and an executor's tasks.
 *
 * <p>While nobody waits, a plain call (no key, on a fixed and local limit) only touches {@link Slots}. All else becomes a
 * {@link Waiter}, and is decided by {@link Admissions} under the lock. Every locked section ends in {@link
 * #restoreInvariant}: if anyone waits, the slots' guard is up and no free permit could be used. Waking comes
 * after the lock.
 *
 * <p>An unfair gate relaxes that in one way. A release only nudges the next blocked thread, which restores the
 * invariant when it gets to run. Until then, newcomers come and go without the lock.
 */
final class Gate {

    private final String name;
    private final boolean fixedAndLocal;
    private final boolean unfair;
    private final Slots slots;
    private final Counters counters = new Counters();
    private final Listeners listeners;
    private final Timer timer;
    private final Admissions admissions;

    // Not a monitor, which would pin virtual threads on JDK 21.
    private final ReentrantLock lock;
    private volatile @Nullable Waiter nudged;

    /** Why the last task was rejected, while the queue is as full as it was then. Any later decision clears it. */
    private volatile @Nullable Rejection standing;

    Gate(GateSpec spec, Settings settings) {
        this(spec, settings, new ReentrantLock());
    }

    Gate(GateSpec spec, Settings settings, ReentrantLock lock) {
        this.lock = lock;
        this.name = spec.name();
        this.fixedAndLocal = spec.adaptive() == null && spec.store() == null;
        this.unfair = spec.order() == QueueOrder.UNFAIR;
        this.slots = new Slots(settings.limit(), unfair);
        this.listeners = new Listeners(name);
        this.timer = spec.timer();
        this.admissions = new Admissions(this, spec, settings, slots, counters);
    }

    String name() {
        return name;
    }

    Timer timer() {
        return timer;
    }

    Listeners listeners() {
        return listeners;
    }

    /** Admits a plain call, if that needs no lock. It leaves by {@link #leave()}. False decides nothing. */
    boolean tryEnter() {
        return fixedAndLocal && slots.tryEnter();
    }

    /** Rejects a plain call, counted and reported, if that needs no lock. Null decides nothing. */
    @Nullable
    Rejection tryReject(boolean wouldWait) {
        Settings settings = admissions.settings();
        if (!fixedAndLocal || (wouldWait && settings.mayQueue())) {
            return null;
        }
        int running = slots.runningIfFull(settings.limit());
        if (running == Slots.UNSURE || changedSince(settings)) {
            return null;
        }
        counters.countRejected(Reason.FULL);
        Rejection rejection = new Rejection(name, Reason.FULL, 0, running, settings.limit(), 0, settings.queueSize());
        listeners.report(rejection);
        return rejection;
    }

    /** Counts and reports a call that was turned away before it reached this gate. */
    Rejection rejectOutside(Reason reason, long waitedNanos) {
        counters.countRejected(reason);
        LimiterStats now = stats();
        Rejection rejection =
                new Rejection(name, reason, waitedNanos, now.running(), now.limit(), now.waiting(), now.queueSize());
        listeners.report(rejection);
        return rejection;
    }

    @SuppressWarnings("ReferenceEquality") // Equal settings may have been different in between.
    private boolean changedSince(Settings settings) {
        return admissions.settings() != settings;
    }

    /**
     * Admits, rejects or queues a call.
     *
     * @return true if it was decided at once. Otherwise it will be {@linkplain Waiter#wake woken}, perhaps before this
     *     returns, unless it is cancelled.
     */
    boolean enter(Waiter waiter) {
        decide(after -> admissions.arrive(waiter, after));
        return wasDecidedAtOnce(waiter);
    }

    /** As {@link #enter}, for an executor's task. A rejection by a full queue stands for {@link #tryRejectTask}. */
    boolean enterTask(Waiter task) {
        Followups after = new Followups();
        lock.lock();
        try {
            admissions.arrive(task, after);
            restoreInvariant(after);
            Rejection rejection = task.rejection();
            // With the guard up, no permit comes back without a decision.
            if (rejection != null && after.isEmpty() && slots.isGuarded()) {
                standing = rejection;
            }
        } finally {
            lock.unlock();
        }
        after.run();
        return wasDecidedAtOnce(task);
    }

    private static boolean wasDecidedAtOnce(Waiter waiter) {
        return !waiter.needsWaking && !waiter.wasQueued;
    }

    /** As {@link #tryReject}. It keeps a producer who outruns the workers away from the lock that they need. */
    @Nullable
    Rejection tryRejectTask() {
        Rejection rejection = standing;
        if (rejection == null) {
            return tryReject(true);
        }
        counters.countRejected(rejection.reason());
        listeners.report(rejection);
        return rejection;
    }

    /** Returns the permit of a plain call. */
    void leave() {
        if (slots.leave()) {
            decide(this::offerFreedPermit);
        }
    }

    private void offerFreedPermit(Followups after) {
        if (unfair && nudged == null && admissions.next() instanceof BlockingWaiter next) {
            nudged = next;
            after.add(next::wake);
        }
    }

    boolean isNudged(Waiter waiter) {
        return nudged == waiter;
    }

    /** Hands out the permits that are still free, now that the nudged thread is awake to take one. */
    void followNudge() {
        decide(after -> nudged = null);
    }

    /** Returns the permit of an admitted waiter. */
    void leave(Waiter waiter, boolean failed) {
        if (fixedAndLocal && waiter.key == null) {
            leave();
        } else {
            Followups after = new Followups();
            leave(waiter, failed, after);
            after.run();
        }
    }

    private void leave(Waiter waiter, boolean failed, Followups after) {
        if (waiter.storeRelease != null) {
            // First, so that the store sees the release before the next waiter's claim.
            Followups.runLogged(waiter.storeRelease);
        }
        decide(after, unused -> admissions.finish(waiter, failed));
    }

    /** Returns the permit of a plain call, and admits the next waiter, unwoken, for this same thread to run. */
    @Nullable
    Waiter leaveAndTakeNext() {
        // If anyone waits, leave under the lock. Another thread could otherwise hand the permit on first.
        boolean guarded = slots.isGuarded();
        if (!guarded && !slots.leave()) {
            return null;
        }
        Followups after = new Followups();
        Waiter next;
        lock.lock();
        try {
            if (guarded) {
                slots.leave();
            }
            next = admissions.takeNext(after);
        } finally {
            unlock(after);
        }
        after.run();
        return next;
    }

    /** Rejects a call that can wait no longer, unless it has been decided. */
    void giveUp(Waiter waiter, Reason reason) {
        decide(after -> admissions.giveUp(waiter, reason, after));
    }

    /** Withdraws a call, unless it has been decided. If this returns true, the call is reported and never woken. */
    boolean cancel(Waiter waiter) {
        Followups after = new Followups();
        boolean cancelled;
        lock.lock();
        try {
            cancelled = admissions.cancel(waiter, after);
        } finally {
            unlock(after);
        }
        after.run();
        if (cancelled) {
            listeners.report(waiter);
        }
        return cancelled;
    }

    /** Tells a waiter of its outcome, and takes its permit back if it cannot be told. */
    void wake(Waiter waiter, Followups after) {
        try {
            waiter.wake();
        } catch (Throwable failure) {
            if (waiter.isAdmitted()) {
                leave(waiter, true, after);
            }
            after.addLast(() -> waiter.wakeFailed(failure));
        }
    }

    /** The store may have a free permit. */
    void hint() {
        decide(after -> admissions.hint());
    }

    void answer(StoreClaims.Question question, Claim claim, Followups after) {
        decide(after, unused -> admissions.answer(question, claim, after));
    }

    void setMaxConcurrent(int maxConcurrent) {
        decide(after -> {
            admissions.setMaxConcurrent(maxConcurrent);
            admissions.serveWaiters(after);
        });
    }

    void setQueueSize(int queueSize) {
        decide(after -> {
            Settings settings = admissions.settings();
            admissions.apply(settings.withQueue(queueSize, settings.queueTimeout()));
        });
    }

    void setQueueTimeout(Duration queueTimeout) {
        decide(after -> {
            Settings settings = admissions.settings();
            admissions.apply(settings.withQueue(settings.queueSize(), queueTimeout));
        });
    }

    /** Rejects every later call as {@code SHUTDOWN}. Those who wait keep their places. Not for an unfair gate. */
    void close() {
        decide(after -> admissions.close());
    }

    /** Rejects all who wait as {@code SHUTDOWN}, wakes them, and returns them in order of arrival. */
    List<Waiter> rejectWaiters() {
        Followups after = new Followups();
        List<Waiter> rejected;
        lock.lock();
        try {
            rejected = admissions.rejectWaiters(after);
        } finally {
            unlock(after);
        }
        after.run();
        return rejected;
    }

    LimiterStats stats() {
        lock.lock();
        try {
            return admissions.stats();
        } finally {
            lock.unlock();
        }
    }

    private void decide(Consumer<Followups> decision) {
        Followups after = new Followups();
        try {
            decide(after, decision);
        } finally {
            // A key's equals may throw after other waiters have been admitted.
            after.run();
        }
    }

    private void decide(Followups after, Consumer<Followups> decision) {
        lock.lock();
        try {
            decision.accept(after);
        } finally {
            unlock(after);
        }
    }

    private void unlock(Followups after) {
        try {
            restoreInvariant(after);
        } finally {
            lock.unlock();
        }
    }

    private void restoreInvariant(Followups after) {
        if (standing != null) {
            standing = null;
        }
        Waiter waking = nudged;
        if (waking != null && waking.isDecided()) {
            nudged = null;
            waking = null;
        }
        if (waking == null && admissions.needsGuard()) {
            slots.setGuarded(true);
            admissions.serveWaiters(after);
        }
        slots.setGuarded(waking == null && admissions.needsGuard());
    }
}
