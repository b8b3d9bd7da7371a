package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.internal.gate.LimitRule.Ending;
import io.github.concurrencylimiter.internal.gate.Reports.Load;
import io.github.concurrencylimiter.internal.gate.Reports.Totals;
import io.github.concurrencylimiter.internal.gate.Waiter.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The gate's rules: who is admitted, who waits and who is rejected. Guarded by the gate's lock.
 *
 * <p>Nothing here blocks or wakes anyone. What must happen after a decision goes into the caller's {@link Followups}.
 * Slots alone change behind the lock's back, so a permit is never looked at first and taken later.
 */
final class Admissions {

    final WaitQueue queue;
    final PermitSource source;

    private final Gate gate;
    private final GateSpec spec;
    private final Slots slots;
    private final Counters counters;
    private final LimitRule limitRule;
    private final ObserveOnly observeOnly;

    private volatile Settings settings;

    /** Why every newcomer is rejected, or null while the gate is open. */
    private @Nullable Reason closedFor;

    Admissions(Gate gate, GateSpec spec, Settings settings, Slots slots, Counters counters) {
        this.gate = gate;
        this.spec = spec;
        this.settings = settings;
        this.slots = slots;
        this.counters = counters;
        this.limitRule = spec.limitRule();
        this.observeOnly = new ObserveOnly(spec, slots);
        this.queue = new WaitQueue(spec.order());
        queue.setUsualShare(settings.usualShare());
        this.source = spec.source().create(gate, this);
    }

    /** Safe without the lock. */
    Settings settings() {
        return settings;
    }

    int running() {
        return slots.running();
    }

    /** Whether newcomers and leavers must come to the lock. */
    boolean needsGuard() {
        return isClosed() || queue.size() > 0;
    }

    void arrive(Waiter newcomer, Followups after) {
        limitRule.onArrival(spec.clock().getAsLong(), running(), newcomer.options.weight());
        followLimitRule();
        queue.register(newcomer);
        newcomer.timeoutNanos = Math.min(newcomer.timeoutNanos, settings.timeoutNanos());
        // A permit may be free whose releaser is still on its way to the lock. It belongs to those who wait.
        serveWaiters(after);

        Lane lane = newcomer.lane();
        if (closedFor != null) {
            reject(newcomer, closedFor, after);
        } else if (settings.observeOnly()) {
            if (!source.observe(newcomer, after)) {
                admitBeyondLimits(newcomer, after);
            }
        } else if (lane.hasRoomFor(newcomer) && isNext(newcomer) && source.request(newcomer, after)) {
            if (newcomer.isAdmitted()) {
                queue.onOvertakenBy(newcomer);
            }
        } else {
            queueOrReject(newcomer, lane.inSource.isShareHeldElsewhere() ? lane.share : lane.running, after);
        }
        newcomer.needsWaking = !newcomer.isDecided();
    }

    /** The case of {@link #arrive} in which no waiter has a claim on the permit or on the key's share. */
    @Nullable
    Lane tryAdmitWithKey(CallOptions call) {
        if (isClosed() || settings.observeOnly() || queue.next() != null) {
            return null;
        }
        Lane lane = queue.openLane(call.key(), KeyShare.USUAL);
        boolean fitsInShare = lane.waiting == 0 && lane.running < lane.share;
        int permits = fitsInShare ? slots.take(1, spec.reserves().withheldFrom(call.priority())) : 0;
        // Also with none, which drops a lane that was opened in vain.
        queue.addRunning(lane, permits);
        return permits > 0 ? lane : null;
    }

    private boolean isNext(Waiter newcomer) {
        if (newcomer.keyOnly) {
            return !mayWait(newcomer) || isFirstOfItsKey(newcomer);
        }
        return newcomer.passesQueue || (isFirstOfItsKey(newcomer) && queue.goesBefore(newcomer, queue.next()));
    }

    private boolean isFirstOfItsKey(Waiter newcomer) {
        Lane lane = newcomer.lane();
        return queue.goesBefore(
                newcomer, lane.borrowers != null ? lane.borrowers.first() : queue.firstUnclaimedIn(lane));
    }

    /**
     * A borrower waits only for a share whose holders are neither around it nor waiting for a share themselves. So the wait
     * that would close a circle never begins.
     */
    private static boolean mayWait(Waiter newcomer) {
        Lane lane = newcomer.lane();
        return newcomer.timeoutNanos > 0
                && (!newcomer.keyOnly || (lane.waitingHolders == 0 && !newcomer.heldLanes.contains(lane)));
    }

    /**
     * Finds a place for a newcomer who cannot run now, if need be another waiter's.
     *
     * @param heldByKey the permits that the newcomer's key holds, in all JVMs if that is known
     */
    void queueOrReject(Waiter newcomer, long heldByKey, Followups after) {
        Lane lane = newcomer.lane();
        boolean keyIsFull = isKeyFull(newcomer, heldByKey);
        boolean hasPlace = !keyIsFull && spec.overflow().hasPlace(queue.size(), settings.queueSize());
        Waiter evicted = hasPlace || lane.share == 0 ? null : toEvict(newcomer, keyIsFull);

        if (!mayWait(newcomer) || (!hasPlace && evicted == null)) {
            reject(
                    newcomer,
                    keyIsFull || newcomer.keyOnly || onlyKeyIsInTheWay(newcomer, heldByKey)
                            ? Reason.KEY_FULL
                            : Reason.FULL,
                    after);
        } else if (newcomer.gaveUp != null) {
            reject(newcomer, newcomer.gaveUp, after);
        } else {
            // In this order, or the lane of a key that both share would be dropped in between.
            queue.add(newcomer);
            if (evicted != null) {
                reject(evicted, Reason.EVICTED, after);
            }
        }
    }

    /** Waiters for whom the key's share still has room wait only for the limit, and take no place in the key's queue. */
    private boolean isKeyFull(Waiter newcomer, long heldByKey) {
        Lane lane = newcomer.lane();
        long withinShare = Math.max(0, lane.share - heldByKey - newcomer.weightInLane() + 1);
        long places = withinShare + queueSizeOf(lane);
        return lane.key != null && (lane.share == 0 || lane.waiting >= places);
    }

    private @Nullable Waiter toEvict(Waiter newcomer, boolean withinItsKey) {
        if (settings.queueSize() == 0) {
            return null;
        }
        if (withinItsKey) {
            return queue.lastBelow(newcomer.priority(), newcomer.lane());
        }
        Waiter lessImportant = queue.lastBelow(newcomer.priority());
        return lessImportant != null ? lessImportant : spec.overflow().toEvict(queue, newcomer);
    }

    private boolean onlyKeyIsInTheWay(Waiter newcomer, long heldByKey) {
        return newcomer.lane().key != null
                && (heldByKey + newcomer.weightInLane() > newcomer.lane().share || !isFirstOfItsKey(newcomer))
                && queue.goesBefore(newcomer, queue.next())
                && slots.hasRoom(newcomer.weightInLane(), withheldFrom(newcomer));
    }

    void serveWaiters(Followups after) {
        source.serveWaiters(after);
    }

    /** Admits a call if this JVM's count has room for it. That it is next, and fits in its key's share, is known. */
    boolean tryAdmit(Waiter waiter, Followups after) {
        boolean admitted = tryAdmitUnwoken(waiter);
        if (admitted) {
            wakeLater(waiter, after);
        }
        return admitted;
    }

    boolean tryAdmitUnwoken(Waiter waiter) {
        int weight = waiter.weightInLane();
        waiter.permits = waiter.keyOnly ? weight : slots.take(weight, withheldFrom(waiter));
        if (waiter.permits > 0) {
            admit(waiter);
        }
        return waiter.permits > 0;
    }

    private void admitBeyondLimits(Waiter waiter, Followups after) {
        observeOnly.take(waiter, settings);
        admit(waiter);
        wakeLater(waiter, after);
    }

    /** Admits a call under observe-only, once the permit source has said how it would have fared. */
    void admitObserved(Waiter waiter, int permits, boolean wouldBeRejected, Followups after) {
        observeOnly.take(waiter, permits, wouldBeRejected);
        admit(waiter);
        wakeLater(waiter, after);
    }

    private void admit(Waiter waiter) {
        queue.addRunning(waiter.lane(), waiter.permits);
        queue.remove(waiter);
        waiter.admittedAt = spec.clock().getAsLong();
        waiter.runningAtAdmission = running();
        waiter.decide(Outcome.ADMITTED, null);
    }

    void finish(Waiter waiter, Ending ending) {
        observeOnly.onFinished(waiter);
        queue.addRunning(waiter.lane(), -waiter.permits);
        if (!waiter.keyOnly) {
            slots.leave(waiter.permits);
        }
        source.onCallEnded(waiter);
        // Last, since the rule may load a class, and that can overflow a stack which had room for the call.
        if (!waiter.keyOnly && !waiter.isSampled) {
            limitRule.onFinished(
                    waiter.admittedAt, spec.clock().getAsLong(), waiter.runningAtAdmission, waiter.permits, ending);
            followLimitRule();
        }
    }

    void reportOverload(Waiter lender, long borrowedAt) {
        lender.isSampled = true;
        limitRule.onFinished(borrowedAt, spec.clock().getAsLong(), running(), lender.permits, Ending.OVERLOADED);
        followLimitRule();
    }

    void giveUp(Waiter waiter, Reason reason, Followups after) {
        if (waiter.isQueued()) {
            if (reason != Reason.TIMEOUT || !source.delaysTimeoutOf(waiter)) {
                reject(waiter, reason, after);
            }
        } else if (waiter.gaveUp == null) {
            // Its first answer from the source is still to come. That is no wait, and may yet admit it.
            waiter.gaveUp = reason;
        }
    }

    boolean cancel(Waiter waiter, Followups after) {
        boolean withdrawn = withdraw(waiter, null, after);
        if (withdrawn) {
            counters.countCancelled();
        }
        return withdrawn;
    }

    /** Takes an undecided call out, to use this loan, or as cancelled if there is none. */
    boolean withdraw(Waiter waiter, @Nullable Loan lender, Followups after) {
        if (waiter.isDecided()) {
            return false;
        }
        queue.remove(waiter);
        source.onCallLeft(waiter, after);
        waiter.lender = lender;
        waiter.decide(lender == null ? Outcome.CANCELLED : Outcome.BORROWED, null);
        return true;
    }

    void reject(Waiter waiter, Reason reason, Followups after) {
        queue.remove(waiter);
        source.onCallLeft(waiter, after);
        waiter.decide(Outcome.REJECTED, countRejection(waiter.options, reason, waiter.waitedNanos(), load()));
        wakeLater(waiter, after);
    }

    /** Rejects all who wait, and returns them, oldest first. */
    List<Waiter> rejectWaiters(Reason reason, Followups after) {
        List<Waiter> rejected = new ArrayList<>();
        for (Waiter waiter = queue.oldest(); waiter != null; waiter = queue.oldest()) {
            reject(waiter, reason, after);
            rejected.add(waiter);
        }
        return rejected;
    }

    /** Safe without the lock. */
    Rejection countRejection(CallOptions call, Reason reason, long waitedNanos, Load load) {
        counters.countRejected(reason, call.priority());
        int withheld = spec.reserves().withheldFrom(call.priority());
        Object key = call.hasKey() ? Objects.requireNonNull(call.key()).asGiven() : null;
        return spec.reports().rejection(spec.name(), reason, key, call.priority(), withheld, waitedNanos, load);
    }

    private void wakeLater(Waiter waiter, Followups after) {
        if (waiter.needsWaking) {
            after.add(() -> gate.wake(waiter, after));
        }
    }

    /** Changes the settings, unless another change has come since these were read. */
    boolean replace(Settings read, Settings changed, Followups after) {
        if (!read.withLimit(settings.limit()).equals(settings)) {
            return false;
        }
        if (changed.maxConcurrent() != settings.maxConcurrent()) {
            limitRule.setMax(changed.maxConcurrent());
        }
        apply(changed.withLimit(source.limitInForce(limitRule.limit())));
        queue.setUsualShare(changed.usualShare());
        source.onSettingsChanged();
        serveWaiters(after);
        while (changed.observeOnly() && queue.size() > 0) {
            Waiter oldest = Objects.requireNonNull(queue.oldest());
            admitBeyondLimits(oldest, after);
            source.onCallLeft(oldest, after);
        }
        return true;
    }

    void followLimitRule() {
        int limit = source.limitInForce(limitRule.limit());
        if (limit != settings.limit()) {
            apply(settings.withLimit(limit));
        }
    }

    private void apply(Settings changed) {
        slots.setGuarded(true);
        slots.setLimit(changed.limit());
        settings = changed;
    }

    boolean isClosed() {
        return closedFor != null;
    }

    /** Returns the reason that held before. */
    @Nullable
    Reason closeFor(@Nullable Reason reason) {
        Reason before = closedFor;
        closedFor = reason;
        return before;
    }

    Load load() {
        return new Load(settings, running(), queue.size(), source.runningEverywhere());
    }

    LimiterStats stats() {
        Load load = load();
        Totals totals = counters.totals(slots.admitted(), observeOnly.wouldReject());
        return spec.reports().stats(load, Math.max(load.running(), slots.peak()), totals);
    }

    /** How many permits the call would take now. */
    int permitsFor(Waiter waiter) {
        return waiter.keyOnly ? waiter.weightInLane() : slots.cap(waiter.weightInLane(), withheldFrom(waiter));
    }

    /** The limit, less the reserves that the call must leave. */
    int limitFor(Waiter waiter) {
        return Math.max(0, settings.limit() - withheldFrom(waiter));
    }

    int queueSizeOf(Lane lane) {
        return spec.keyShare().queueSizeOfKey(lane.share, settings.queueSize());
    }

    int withheldFrom(Waiter waiter) {
        return spec.reserves().withheldFrom(waiter.priority());
    }
}
