package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.KeyUsage;
import io.github.concurrencylimiter.LimiterSettings;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.internal.gate.LimitRule.Ending;
import io.github.concurrencylimiter.internal.gate.Reports.Load;
import io.github.concurrencylimiter.internal.gate.Waiter.Patience;
import io.github.concurrencylimiter.internal.support.Log;
import io.github.concurrencylimiter.internal.support.StackSpace;
import io.github.concurrencylimiter.internal.support.Timer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The one way in and out for every kind of call.
 *
 * <p>While nobody waits, a call with no key needs only {@link Slots}, if the limit is fixed and its permits are local.
 * Any other call is decided by {@link Admissions} under the lock, and becomes a {@link Waiter} if it might have to wait.
 * Whoever drops the lock first restores the invariant: if anyone waits, the slots' guard is up, and the waiter who is next
 * does not fit. Waking comes after the lock. {@link HandOff} says how an unfair gate relaxes that.
 */
public final class Gate {

    private static final AtomicLong IDS = new AtomicLong();

    final Slots slots;
    final Admissions admissions;
    final HandOff handOff;

    private final long id = IDS.incrementAndGet();
    private final GateSpec spec;
    private final Reserves reserves;
    private final boolean slotsSuffice;
    private final boolean plainCallsNeedOnlyAPermit;
    private final Counters counters = new Counters();
    private final Listeners listeners;
    private final UnusedShare unusedShare;

    // Not a monitor, which would pin virtual threads on JDK 21.
    private final ReentrantLock lock;

    /** Why the last ordinary call was rejected, while the queue is as full as it was then. Any decision clears it. */
    private volatile @Nullable Rejection queueIsFull;

    private Gate(GateSpec spec, Settings settings, ReentrantLock lock) {
        this.spec = spec;
        this.reserves = spec.reserves();
        this.lock = lock;
        this.listeners = new Listeners(spec.name());
        this.unusedShare =
                new UnusedShare(spec.name(), settings.maxConcurrentPerKey().isPresent());
        this.slots = new Slots(settings.limit(), spec.timer());
        this.admissions = new Admissions(this, spec, settings, slots, counters);
        this.handOff = new HandOff(spec.order(), admissions, slots);
        this.slotsSuffice = spec.limitRule().isFixed() && admissions.source.isLocal();
        this.plainCallsNeedOnlyAPermit = slotsSuffice
                && reserves.total() == 0
                && settings.maxConcurrentPerKey().isEmpty();
    }

    public static Gate open(GateSpec spec, Settings settings, ReentrantLock lock) {
        spec.limitRule().setMax(settings.maxConcurrent());
        Gate gate = new Gate(spec, settings.withLimit(spec.limitRule().limit()), lock);
        gate.admissions.source.start();
        return gate;
    }

    public String name() {
        return spec.name();
    }

    /** Above zero, and no other gate's. A thread can note it more cheaply than a reference. */
    public long id() {
        return id;
    }

    /** The time by the limit rule's clock. */
    public long now() {
        return spec.clock().getAsLong();
    }

    public Timer timer() {
        return spec.timer();
    }

    public Listeners listeners() {
        return listeners;
    }

    public Settings settings() {
        return admissions.settings();
    }

    /**
     * Admits a call, if that needs no lock.
     *
     * @return the permits that it took, to be given to {@link #leave(int)}. Zero decides nothing.
     */
    public int tryEnter(CallOptions call) {
        StackSpace.requireForCall();
        return tryTakePermits(call);
    }

    /**
     * As {@link #tryEnter}, for a method that opens a {@code try} at once and leaves in its {@code finally}. The smaller
     * check for stack is then enough, which saves a sixth of a call.
     */
    public int tryEnterScoped(CallOptions call) {
        StackSpace.requireForLock();
        return tryTakePermits(call);
    }

    @SuppressWarnings("ReferenceEquality") // Equal options only miss the shortcut.
    private int tryTakePermits(CallOptions call) {
        // The commonest call need not have its options read.
        if (call == CallOptions.NONE && plainCallsNeedOnlyAPermit) {
            return slots.tryEnter(1, 0);
        }
        unusedShare.onCall(call.hasKey());
        return slotsSuffice && !call.hasKey()
                ? slots.tryEnter(call.weight(), reserves.withheldFrom(call.priority()))
                : 0;
    }

    /**
     * Admits a call with a key, if nothing is in its way. That needs the lock but no waiter, which saves a third.
     *
     * @return its key's lane, to be given to {@link #leave(Lane)}. Null decides nothing.
     */
    public @Nullable Lane tryEnterWithKey(CallOptions call) {
        boolean isSimple =
                call.hasKey() && call.weight() == 1 && spec.keyShare().isSameForAllKeys();
        if (!isSimple || !slotsSuffice || !slots.hasRoom(1, 0)) {
            return null;
        }
        StackSpace.requireForCall();
        lock.lock();
        try {
            forgetThatQueueIsFull();
            return admissions.tryAdmitWithKey(call);
        } finally {
            // No waiter came or went and no permit was freed, so the invariant still holds.
            lock.unlock();
        }
    }

    /** Rejects a call, counted and reported, if that needs no lock. Null decides nothing. */
    public @Nullable Rejection tryReject(CallOptions call, Patience patience) {
        Rejection rejection = queueIsFull;
        if (rejection != null && call.isOrdinary()) {
            counters.countRejected(Reason.FULL, Priority.NORMAL);
        } else {
            rejection = slotsSuffice && !call.hasKey() ? tryRejectWithoutQueue(call, patience) : null;
        }
        if (rejection != null) {
            listeners.report(rejection);
        }
        return rejection;
    }

    @SuppressWarnings("ReferenceEquality") // Equal settings may have been different in between.
    private @Nullable Rejection tryRejectWithoutQueue(CallOptions call, Patience patience) {
        Settings settings = settings();
        if (settings.observeOnly() || (patience == Patience.WAITS && call.maxWaitNanos() > 0 && settings.mayQueue())) {
            return null;
        }
        int running = slots.runningIfFull(call.weight(), settings.limit() - reserves.withheldFrom(call.priority()));
        if (running == Slots.UNSURE || settings() != settings) {
            return null;
        }
        return admissions.countRejection(
                call, Reason.FULL, 0, new Load(settings, running, 0, Reports.NO_CLUSTER_COUNT));
    }

    /**
     * Admits, rejects or queues a call.
     *
     * @return true if it was decided at once. Otherwise it will be {@linkplain Waiter#wake woken}, perhaps before this
     *     returns, unless it is cancelled.
     */
    public boolean enter(Waiter waiter) {
        Key key = waiter.options.key();
        if (key != null) {
            unusedShare.onCall(true);
            waiter.share = spec.keyShare().of(key, name());
        }
        admissions.source.check(waiter);
        Followups after = new Followups();
        lock.lock();
        try {
            admissions.arrive(waiter, after);
        } finally {
            unlock(after, waiter);
            after.run();
        }
        return !waiter.needsWaking;
    }

    /** Returns the permits of a call that {@link #tryEnter} admitted. */
    public void leave(int permits) {
        if (slots.leave(permits)) {
            decide(handOff::onPermitFreed);
        }
    }

    /** Returns the permit of a call that {@link #tryEnterWithKey} admitted. */
    public void leave(Lane lane) {
        boolean waiterMayFit;
        lock.lock();
        try {
            forgetThatQueueIsFull();
            admissions.queue.addRunning(lane, -1);
            slots.leave(1);
            waiterMayFit = admissions.queue.next() != null;
        } finally {
            lock.unlock();
        }
        // As when a call with no key leaves, the guard keeps newcomers from the permit until then.
        if (waiterMayFit) {
            decide(handOff::onPermitFreed);
        }
    }

    /** Returns the permits of an admitted waiter. */
    public void leave(Waiter waiter, Ending ending) {
        if (slotsSuffice && !waiter.options.hasKey() && !waiter.wouldBeRejected) {
            leave(waiter.permits);
        } else {
            Followups after = new Followups();
            try {
                finish(waiter, ending, after);
            } finally {
                after.run();
            }
        }
    }

    private void finish(Waiter waiter, Ending ending, Followups after) {
        admissions.source.release(waiter);
        lock.lock();
        try {
            admissions.finish(waiter, ending);
        } finally {
            unlock(after, null);
        }
    }

    /** Rejects a call that can wait no longer, unless it has been decided. */
    public void giveUp(Waiter waiter, Reason reason) {
        decide(after -> admissions.giveUp(waiter, reason, after));
    }

    /** Withdraws a call, unless it has been decided. If this is true, the call is never woken: its caller reports it. */
    public boolean cancel(Waiter waiter) {
        return decideAndGet(after -> admissions.cancel(waiter, after));
    }

    /** How many permits such a call would take now. It may run the user's function for shares. */
    public int permitsFor(CallOptions call) {
        if (call.weight() == 1) {
            return 1;
        }
        Key key = call.key();
        int share = key == null ? Integer.MAX_VALUE : spec.keyShare().of(key, name());
        share = share == KeyShare.USUAL ? settings().usualShare() : share;
        return slots.cap(Math.min(call.weight(), share), reserves.withheldFrom(call.priority()));
    }

    /** Ends a call's wait with a loan. If this is false, it was decided before or could not be told, and has no loan. */
    boolean lend(Waiter waiter, Loan lender) {
        // Not decideAndGet, whose check for stack could fail where the call that is ending had room.
        boolean[] withdrawn = {false};
        decide(after -> withdrawn[0] = admissions.withdraw(waiter, lender, after));
        if (!withdrawn[0]) {
            return false;
        }
        try {
            waiter.wake();
            return true;
        } catch (Throwable failure) {
            Log.ifFails(() -> waiter.wakeFailed(failure));
            return false;
        }
    }

    void reportOverload(Waiter lender, long borrowedAt) {
        if (!spec.limitRule().isFixed()) {
            decide(after -> admissions.reportOverload(lender, borrowedAt));
        }
    }

    /** Tells a waiter of its outcome, and takes its permits back if it cannot be told. */
    void wake(Waiter waiter, Followups after) {
        try {
            waiter.wake();
        } catch (Throwable failure) {
            after.addLast(() -> waiter.wakeFailed(failure));
            if (waiter.isAdmitted()) {
                finish(waiter, Ending.FAILED, after);
            }
        }
    }

    /** Changes the limit of every JVM that shares this gate's permits. It blocks. */
    public void changeLimitEverywhere(int limit) {
        Settings own = settings();
        admissions.source.changeLimitEverywhere(
                own.maxConcurrent(), own.withMaxConcurrent(limit).maxConcurrent());
    }

    /** Changes the settings in one step, and returns those that it replaced. The function runs outside the lock. */
    public Settings update(UnaryOperator<LimiterSettings> change) {
        while (true) {
            Settings before = settings();
            Settings wanted = before.changedBy(change);
            if (decideAndGet(after -> admissions.replace(before, wanted, after))) {
                return before;
            }
        }
    }

    /**
     * Rejects every later call for this reason, or none if it is null. Those who wait keep their places.
     *
     * @return the reason that held before
     */
    public Optional<Reason> closeFor(@Nullable Reason reason) {
        return decideAndGet(after -> Optional.ofNullable(admissions.closeFor(reason)));
    }

    public LimiterStats stats() {
        return read(admissions::stats);
    }

    public List<KeyUsage> topKeys(int n) {
        return admissions.queue.topKeys.find(settings().fixed().checks().atLeast(0, "the number of keys", n), this);
    }

    <T> T read(Supplier<T> reading) {
        StackSpace.requireForLock();
        lock.lock();
        try {
            return reading.get();
        } finally {
            lock.unlock();
        }
    }

    /** Decides under the lock, and then does what follows from the decision. */
    void decide(Consumer<Followups> decision) {
        Followups after = new Followups();
        try {
            decide(after, decision);
        } finally {
            after.run();
        }
    }

    <T> T decideAndGet(Function<Followups, T> decision) {
        StackSpace.requireForLock();
        Followups after = new Followups();
        lock.lock();
        try {
            return decision.apply(after);
        } finally {
            unlock(after, null);
            after.run();
        }
    }

    /** For a decision that is itself a followup: it adds to that list, and leaves it to be run further up the stack. */
    void decide(Followups after, Consumer<Followups> decision) {
        lock.lock();
        try {
            decision.accept(after);
        } finally {
            unlock(after, null);
        }
    }

    private void unlock(Followups after, @Nullable Waiter newcomer) {
        try {
            forgetThatQueueIsFull();
            handOff.serveWaiters(after);
            if (newcomer != null && after.isEmpty() && showsThatQueueIsFull(newcomer)) {
                queueIsFull = newcomer.rejection();
            }
        } finally {
            lock.unlock();
        }
    }

    private void forgetThatQueueIsFull() {
        // Reading is free, where writing costs a fence.
        if (queueIsFull != null) {
            queueIsFull = null;
        }
    }

    /** With the guard up no permit comes back without a decision, so the next such call would fare the same. */
    private boolean showsThatQueueIsFull(Waiter newcomer) {
        Rejection rejection = newcomer.rejection();
        return rejection != null
                && rejection.reason() == Reason.FULL
                && slotsSuffice
                && newcomer.options.isOrdinary()
                && newcomer.timeoutNanos > 0
                && slots.isGuarded();
    }
}
