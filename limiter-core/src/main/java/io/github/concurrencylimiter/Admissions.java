package io.github.concurrencylimiter;

import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.StoreClaims.Question;
import io.github.concurrencylimiter.Waiter.Outcome;
import io.github.concurrencylimiter.spi.Claim;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The gate's rules: who is admitted, who waits and who is rejected. Guarded by the gate's lock.
 *
 * <p>Nothing here blocks or wakes anyone. What must happen after a decision goes into the caller's {@link Followups}.
 * Slots alone change behind the lock's back, so a slot is never looked at first and taken later.
 */
final class Admissions {

    private final Gate gate;
    private final GateSpec spec;
    private final Slots slots;
    private final Counters counters;
    private final WaitQueue queue;
    private final @Nullable StoreClaims claims;

    private volatile Settings settings;
    private boolean closed;

    Admissions(Gate gate, GateSpec spec, Settings settings, Slots slots, Counters counters) {
        this.gate = gate;
        this.spec = spec;
        this.settings = settings;
        this.slots = slots;
        this.counters = counters;
        this.queue = new WaitQueue(
                spec.order() == QueueOrder.NEWEST_FIRST, spec.keyShare().maxConcurrent());
        this.claims = spec.store() == null ? null : new StoreClaims(gate, spec.store(), queue);
    }

    /** Safe without the lock. */
    Settings settings() {
        return settings;
    }

    /** Whether newcomers and leavers must come to the lock. */
    boolean needsGuard() {
        return closed || queue.size() > 0;
    }

    @Nullable
    Waiter next() {
        return queue.next();
    }

    void arrive(Waiter waiter, Followups after) {
        AdaptiveLimit adaptive = spec.adaptive();
        if (adaptive != null) {
            adaptive.onArrival(spec.clock().getAsLong(), running());
            follow(adaptive);
        }
        // A permit may be free whose releaser is still on its way to the lock. It belongs to those who wait.
        serveWaiters(after);
        queue.register(waiter);
        waiter.mayWait &= settings.mayQueue();
        waiter.timeoutNanos = settings.timeoutNanos();
        Lane lane = waiter.lane();
        if (closed) {
            reject(waiter, Reason.SHUTDOWN, after);
        } else if (waiter.keyOnly ? !lane.hasRoom() : isKeyFull(lane, false)) {
            reject(waiter, Reason.KEY_FULL, after);
        } else if (waiter.keyOnly || (isFirstInLine(lane) && slots.take())) {
            queue.addRunning(lane, 1);
            if (claims == null) {
                admit(waiter, after);
            } else {
                claims.ask(questionOf(waiter), after);
            }
        } else {
            queueOrReject(waiter, after);
        }
        waiter.needsWaking = !waiter.isDecided();
    }

    private boolean isFirstInLine(Lane lane) {
        return lane.hasRoom() && lane.waiters.size() == 0 && queue.next() == null;
    }

    private boolean isKeyFull(Lane lane, boolean shareTakenElsewhere) {
        return lane.key != null
                && lane.calls(shareTakenElsewhere) >= spec.keyShare().mostCalls(settings.queueSize());
    }

    private void queueOrReject(Waiter waiter, Followups after) {
        boolean hasPlace = queue.size() < settings.queueSize();
        Waiter evicted = hasPlace || !spec.evictsOldest() ? null : queue.oldest();
        if (waiter.hasReservedPlace()) {
            queue.add(waiter);
        } else if (!waiter.mayWait || !settings.mayQueue() || !(hasPlace || (evicted != null && evicted.evictable()))) {
            reject(waiter, Reason.FULL, after);
        } else if (waiter.gaveUp != null) {
            reject(waiter, waiter.gaveUp, after);
        } else {
            // In this order, or the lane of a key that both share would be dropped in between.
            queue.add(waiter);
            if (evicted != null) {
                reject(evicted, Reason.EVICTED, after);
            }
        }
    }

    /** Gives every free permit to a waiter who can use it. With a store, has the next waiter ask for one. */
    void serveWaiters(Followups after) {
        if (claims == null) {
            for (Waiter next = queue.next(); next != null && slots.take(); next = queue.next()) {
                queue.addRunning(next.lane(), 1);
                admit(next, after);
            }
        } else if (claims.waiterShouldAsk() && slots.take()) {
            claims.ask(questionOf(claims.nextToAsk()), after);
        }
    }

    /** Admits the next waiter for the caller to run, in place of waking it. */
    @Nullable
    Waiter takeNext(Followups after) {
        Waiter next = queue.next();
        if (next == null || !slots.take()) {
            return null;
        }
        next.needsWaking = false;
        queue.addRunning(next.lane(), 1);
        admit(next, after);
        return next;
    }

    void finish(Waiter waiter, boolean failed) {
        queue.addRunning(waiter.lane(), -1);
        if (!waiter.keyOnly) {
            AdaptiveLimit adaptive = spec.adaptive();
            if (adaptive != null) {
                adaptive.onFinished(waiter.admittedAt, spec.clock().getAsLong(), waiter.runningAtAdmission, failed);
                follow(adaptive);
            }
            slots.leave();
        }
        hint();
    }

    private void follow(AdaptiveLimit adaptive) {
        if (adaptive.limit() != settings.limit()) {
            apply(settings.withLimit(adaptive.limit(), settings.maxConcurrent()));
        }
    }

    void giveUp(Waiter waiter, Reason reason, Followups after) {
        if (waiter.isQueued()) {
            reject(waiter, reason, after);
        } else if (waiter.gaveUp == null) {
            // Its first round trip is no wait, and may still admit it.
            waiter.gaveUp = reason;
        }
    }

    boolean cancel(Waiter waiter, Followups after) {
        if (waiter.isDecided()) {
            return false;
        }
        turnAway(waiter, after);
        counters.countCancelled();
        waiter.decide(Outcome.CANCELLED, null);
        return true;
    }

    void hint() {
        if (claims != null) {
            claims.hint();
        }
    }

    void answer(Question question, Claim claim, Followups after) {
        if (claims == null) {
            throw new IllegalStateException("Only a gate with a store asks questions");
        }
        Waiter waiter = question.waiter();
        Lane lane = waiter.lane();
        boolean admitted = claim.status() == Claim.Status.GRANTED && canUseGrant(question);
        claims.answered(question, claim.status());
        if (admitted) {
            waiter.storeRelease = claim::release;
            queue.addRunning(lane, question.fromQueue() ? 1 : 0);
            queue.setPaused(lane, false);
            admit(waiter, after);
        } else {
            after.add(claim::release);
            if (!waiter.keyOnly) {
                slots.giveBack();
            }
            if (!waiter.isDecided()) {
                refuse(waiter, claim.status(), after);
            }
            // Last, so that the lane outlives the move from asking to waiting.
            queue.addRunning(lane, question.fromQueue() ? 0 : -1);
        }
        claims.giveUpUnusedTurns(lane, after);
        claims.keepPolling(after);
    }

    /** During the round trip the call may have left, the limit shrunk, or a nested call taken the key's last place. */
    private boolean canUseGrant(Question question) {
        Waiter waiter = question.waiter();
        return !waiter.isDecided()
                && (waiter.keyOnly || running() < settings.limit())
                && (!question.fromQueue() || waiter.lane().hasRoom());
    }

    private void refuse(Waiter waiter, Claim.Status status, Followups after) {
        boolean keyFull = status == Claim.Status.KEY_FULL;
        if (status == Claim.Status.UNAVAILABLE) {
            reject(waiter, Reason.UNAVAILABLE, after);
        } else if (!waiter.isQueued()) {
            if (waiter.keyOnly || (keyFull && isKeyFull(waiter.lane(), true))) {
                reject(waiter, Reason.KEY_FULL, after);
            } else {
                queueOrReject(waiter, after);
            }
        }
        if (waiter.isQueued()) {
            queue.setPaused(waiter.lane(), keyFull);
        }
    }

    private Question questionOf(Waiter waiter) {
        return new Question(
                waiter, waiter.isQueued(), settings.limit(), spec.keyShare().maxConcurrent(), waiter.mayWait);
    }

    void setMaxConcurrent(int maxConcurrent) {
        AdaptiveLimit adaptive = spec.adaptive();
        if (adaptive != null) {
            adaptive.setMax(maxConcurrent);
        }
        apply(settings.withLimit(adaptive == null ? maxConcurrent : adaptive.limit(), maxConcurrent));
        hint();
    }

    void apply(Settings changed) {
        slots.setGuarded(true);
        slots.setLimit(changed.limit());
        settings = changed;
    }

    void close() {
        closed = true;
    }

    List<Waiter> rejectWaiters(Followups after) {
        List<Waiter> rejected = new ArrayList<>();
        for (Waiter waiter = queue.oldest(); waiter != null; waiter = queue.oldest()) {
            reject(waiter, Reason.SHUTDOWN, after);
            rejected.add(waiter);
        }
        return rejected;
    }

    LimiterStats stats() {
        Slots.Reading reading = slots.read();
        int reserved = reservedSlots();
        return counters.stats(settings, reading.taken() - reserved, queue.size(), reading.everTaken() - reserved);
    }

    private int running() {
        return slots.read().taken() - reservedSlots();
    }

    private int reservedSlots() {
        return claims == null ? 0 : claims.reservedSlots();
    }

    private void admit(Waiter waiter, Followups after) {
        queue.remove(waiter);
        if (spec.adaptive() != null) {
            waiter.admittedAt = spec.clock().getAsLong();
            waiter.runningAtAdmission = running();
        }
        waiter.decide(Outcome.ADMITTED, null);
        wakeLater(waiter, after);
    }

    private void reject(Waiter waiter, Reason reason, Followups after) {
        turnAway(waiter, after);
        counters.countRejected(reason);
        Rejection rejection = new Rejection(
                spec.name(),
                reason,
                waiter.waitedNanos(),
                running(),
                settings.limit(),
                queue.size(),
                settings.queueSize());
        waiter.decide(Outcome.REJECTED, rejection);
        wakeLater(waiter, after);
    }

    private void turnAway(Waiter waiter, Followups after) {
        queue.remove(waiter);
        if (claims != null) {
            claims.giveUpUnusedTurns(waiter.lane(), after);
        }
    }

    private void wakeLater(Waiter waiter, Followups after) {
        if (waiter.needsWaking) {
            after.add(() -> gate.wake(waiter, after));
        }
    }
}
