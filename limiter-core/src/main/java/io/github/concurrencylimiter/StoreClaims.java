package io.github.concurrencylimiter;

import io.github.concurrencylimiter.spi.Claim;
import io.github.concurrencylimiter.spi.PermitStore;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Paces a gate's questions to its permit store. Guarded by the gate's lock, but for {@link #send}.
 *
 * <p>At most one waiter asks at a time. After a refusal nobody in the queue asks until a hint comes, and a poll is such
 * a hint. Lanes whose share is held elsewhere ask in rotation, turn about with the other waiters, so neither starves
 * the other.
 */
final class StoreClaims {

    private static final long MIN_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
    private static final long MAX_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(75);

    /** One round trip. It holds a slot, unless it is for a key alone. */
    record Question(Waiter waiter, boolean fromQueue, int limit, int limitPerKey, boolean mayWait)
            implements PermitStore.Request {

        @Override
        public @Nullable String key() {
            return waiter.key == null ? null : (String) waiter.key.value();
        }

        @Override
        public boolean keyOnly() {
            return waiter.keyOnly;
        }
    }

    private final Gate gate;
    private final PermitStore store;
    private final WaitQueue queue;

    private int reservedSlots;
    private boolean waiterIsAsking;
    private boolean worthAsking = true;
    private int pausedLanesDue;
    private boolean pausedLaneAskedLast;
    private volatile boolean pollIsScheduled;

    StoreClaims(Gate gate, PermitStore store, WaitQueue queue) {
        this.gate = gate;
        this.store = store;
        this.queue = queue;
    }

    /** Slots that are taken, but not by running calls. */
    int reservedSlots() {
        return reservedSlots;
    }

    boolean waiterShouldAsk() {
        return worthAsking && !waiterIsAsking && (queue.next() != null || pausedLaneIsDue());
    }

    /** Needs {@link #waiterShouldAsk}. */
    Waiter nextToAsk() {
        Waiter next = queue.next();
        if (next != null && (pausedLaneAskedLast || !pausedLaneIsDue())) {
            pausedLaneAskedLast = false;
            return next;
        }
        pausedLaneAskedLast = true;
        pausedLanesDue = Math.min(pausedLanesDue, queue.pausedLanes()) - 1;
        return queue.rotatePaused();
    }

    private boolean pausedLaneIsDue() {
        return pausedLanesDue > 0 && queue.pausedLanes() > 0;
    }

    void ask(Question question, Followups after) {
        reservedSlots += question.keyOnly() ? 0 : 1;
        if (question.fromQueue()) {
            waiterIsAsking = true;
            // Lowered now and not at the refusal, so that a hint during the round trip is not lost.
            worthAsking = false;
        }
        after.add(() -> send(question, after));
    }

    void answered(Question question, Claim.Status status) {
        reservedSlots -= question.keyOnly() ? 0 : 1;
        if (question.fromQueue()) {
            waiterIsAsking = false;
            worthAsking |= status != Claim.Status.FULL;
        }
    }

    /** A turn that the store kept for a call that has left would hold back a permit from other JVMs. */
    void giveUpUnusedTurns(Lane lane, Followups after) {
        Key key = lane.key;
        if (key != null && lane.waiters.size() == 0) {
            after.add(() -> store.nobodyWaits((String) key.value()));
        }
        if (queue.next() == null) {
            after.add(() -> store.nobodyWaits(null));
        }
    }

    void hint() {
        worthAsking = true;
        pausedLanesDue = queue.pausedLanes();
    }

    void keepPolling(Followups after) {
        if (!pollIsScheduled && (queue.size() > 0 || !worthAsking)) {
            pollIsScheduled = true;
            after.add(this::schedulePoll);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A poll is never cancelled, and logs its own failures.
    private void schedulePoll() {
        try {
            gate.timer().schedule(this::poll, ThreadLocalRandom.current().nextLong(MIN_POLL_NANOS, MAX_POLL_NANOS));
        } catch (RuntimeException | Error failure) {
            pollIsScheduled = false;
            throw failure;
        }
    }

    private void poll() {
        pollIsScheduled = false;
        gate.hint();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The answer cannot fail, and followups log their own failures.
    private void send(Question question, Followups after) {
        CompletableFuture<Claim> answer = new CompletableFuture<>();
        try {
            store.claim(question)
                    .handle((claim, failure) -> answer.complete(claim == null ? Claim.unavailable() : claim));
        } catch (Throwable failure) {
            answer.complete(Claim.unavailable());
            Log.failure("The permit store of limiter '" + gate.name() + "' failed", failure);
        }
        if (answer.isDone()) {
            gate.answer(question, answer.join(), after);
        } else {
            answer.thenAccept(claim -> {
                Followups later = new Followups();
                gate.answer(question, claim, later);
                later.run();
            });
        }
    }
}
