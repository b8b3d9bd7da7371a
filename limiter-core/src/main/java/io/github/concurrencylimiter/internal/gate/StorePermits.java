package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.internal.support.Log;
import io.github.concurrencylimiter.spi.Claim;
import io.github.concurrencylimiter.spi.Claim.Status;
import io.github.concurrencylimiter.spi.PermitStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Permits that are kept in a store, which is asked outside the lock. Guarded by the gate's lock, but for {@link #send}.
 *
 * <p>A claim asks the store for one permit. A newcomer claims for itself. For the calls that wait, claims are sent in the
 * queue's order, as many at once as the {@link ClaimBudget} allows. Such a claim belongs to a lane and not to a call: its
 * grant goes to whoever is first in that lane when it comes. The permits that are held and claimed never exceed the limit.
 *
 * <p>A lane whose share is held elsewhere is paused until the store says that it may have room. While the budget is
 * empty, an answer or a poll is due, so no waiter depends on a hint.
 */
final class StorePermits implements PermitSource {

    /** One round trip. The waiter is the call that it was sent for, and the hints are its lane's count at that time. */
    private record ClaimRequest(
            Waiter waiter, boolean forNewcomer, int limit, int limitPerKey, boolean mayWait, int shareHints)
            implements PermitStore.Request {

        @Override
        public @Nullable String key() {
            Key key = waiter.options.key();
            return key == null ? null : (String) key.value();
        }

        @Override
        public boolean keyOnly() {
            return waiter.keyOnly;
        }
    }

    private final Gate gate;
    private final Admissions admissions;
    private final PermitStore store;
    private final WaitQueue queue;
    private final ClaimBudget budget = new ClaimBudget();

    /** Waiters whose time ran out during a claim that nobody else could use. */
    private final List<Waiter> overdue = new ArrayList<>();

    /** Permits that were claimed and not yet answered, for any purpose. */
    private int permitsInFlight;

    private int claimsForWaiters;
    private boolean storeIsClosed;
    private volatile boolean pollIsScheduled;
    private volatile int runningEverywhere = Reports.NO_CLUSTER_COUNT;

    StorePermits(Gate gate, Admissions admissions, PermitStore store) {
        this.gate = gate;
        this.admissions = admissions;
        this.store = store;
        this.queue = admissions.queue;
    }

    @Override
    public boolean isLocal() {
        return false;
    }

    @Override
    public void start() {
        store.connect(new StoreListener());
    }

    @Override
    public int runningEverywhere() {
        return runningEverywhere;
    }

    @Override
    public boolean request(Waiter newcomer, Followups after) {
        boolean asks = newcomer.keyOnly || (hasRoom() && passesNoWaiter(newcomer));
        if (asks) {
            claim(newcomer, after);
        }
        return asks;
    }

    /**
     * A waiter whose permit is on its way is no reason to queue, as long as there seems to be one for the newcomer too.
     * Or under steady load a queue, once there, would never empty, and would let through only its size per round trip.
     */
    private boolean passesNoWaiter(Waiter newcomer) {
        Lane lane = newcomer.lane();
        return queue.next() == null
                && !LaneInStore.of(lane).hasUnclaimedWaiter()
                && lane.willHaveRoomFor(newcomer)
                && (claimsForWaiters == 0 || unclaimedPermits() > 0);
    }

    @Override
    public void serveWaiters(Followups after) {
        if (storeIsClosed) {
            admissions.rejectWaiters(Reason.UNAVAILABLE, after);
        }
        for (Waiter next = queue.next(); next != null && mayClaim(); next = queue.next()) {
            budget.spend();
            claim(next, after);
        }
        budget.trimTo(claimsForWaiters);
    }

    private boolean mayClaim() {
        return !budget.isEmpty() && claimsForWaiters < LaneState.MAX_WAITERS_ASKED_FOR && hasRoom();
    }

    private boolean hasRoom() {
        return admissions.running() + permitsInFlight < admissions.settings().limit();
    }

    private int unclaimedPermits() {
        return admissions.settings().limit() - Math.max(runningEverywhere, admissions.running()) - permitsInFlight;
    }

    private void claim(Waiter waiter, Followups after) {
        Settings settings = admissions.settings();
        Lane lane = waiter.lane();
        boolean mayWait = waiter.isQueued() || (waiter.timeoutNanos > 0 && settings.mayQueue());
        ClaimRequest request = new ClaimRequest(
                waiter,
                !waiter.isQueued(),
                settings.limit(),
                lane.share,
                mayWait,
                LaneInStore.of(lane).shareHints());
        permitsInFlight += waiter.keyOnly ? 0 : 1;
        countInLane(request, 1);
        after.add(() -> send(request, after));
    }

    /** Either count keeps a place in the key's share, and the lane in being, until the answer comes. */
    private void countInLane(ClaimRequest request, int change) {
        Lane lane = request.waiter().lane();
        if (request.forNewcomer()) {
            queue.addRunning(lane, change);
        } else {
            LaneInStore.of(lane).addClaims(change);
            claimsForWaiters += change;
            queue.refresh(lane);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The answer cannot fail, and followups log their own failures.
    private void send(ClaimRequest request, Followups after) {
        CompletableFuture<Claim> answer = new CompletableFuture<>();
        try {
            store.claim(request)
                    .handle((claim, failure) -> answer.complete(claim == null ? Claim.unavailable() : claim));
        } catch (Throwable failure) {
            answer.complete(Claim.unavailable());
            Log.warn("The permit store of limiter '" + gate.name() + "' failed", failure);
        }
        if (answer.isDone()) {
            gate.decide(after, same -> onAnswer(request, answer.join(), same));
        } else {
            answer.thenAccept(claim -> gate.decide(later -> onAnswer(request, claim, later)));
        }
    }

    private void onAnswer(ClaimRequest request, Claim claim, Followups after) {
        Waiter asker = request.waiter();
        Status status = claim.status();
        permitsInFlight -= asker.keyOnly ? 0 : 1;
        if (status == Status.GRANTED) {
            onGranted(request, claim, after);
        }
        if (status == Status.UNAVAILABLE && !asker.isDecided()) {
            admissions.reject(asker, Reason.UNAVAILABLE, after);
        } else if (request.forNewcomer() && !asker.isDecided()) {
            Lane lane = asker.lane();
            // The newcomer's own claim still counts as running.
            long heldByKey = status == Status.KEY_FULL ? lane.share : lane.running - 1;
            admissions.queueOrReject(asker, heldByKey, after);
        }
        updatePause(request, status);
        // Only now, so that the lane outlives a newcomer's move from asking to waiting.
        countInLane(request, -1);
        rejectOverdue(asker.lane(), after);
        if (!asker.keyOnly) {
            budget.onAnswer(status, unclaimedPermits(), permitsInFlight == 0);
        }
        onCallLeft(asker, after);
        keepPolling(after);
    }

    /** During the round trip calls may have left, the limit shrunk, or a nested call taken the key's last place. */
    private void onGranted(ClaimRequest request, Claim claim, Followups after) {
        Waiter taker = takerOf(request);
        if (taker != null) {
            taker.giveBack = claim::release;
        }
        if (taker == null || !admissions.tryAdmit(taker, after)) {
            after.add(claim::release);
        }
    }

    private @Nullable Waiter takerOf(ClaimRequest request) {
        Waiter asker = request.waiter();
        Lane lane = asker.lane();
        Waiter first = asker.keyOnly ? null : queue.firstIn(lane);
        if (!request.forNewcomer()) {
            return first != null && lane.hasRoomFor(first) ? first : null;
        }
        // A newcomer's claim has kept its place in the share, so whoever takes the grant fits.
        // One who came earlier may have been refused a moment before this permit was freed.
        Waiter refused = asker.keyOnly ? null : queue.firstUnclaimedIn(lane);
        boolean givesWay = refused != null && refused.arrival < asker.arrival && !queue.goesBefore(asker, refused);
        return givesWay || asker.isDecided() ? first : asker;
    }

    /** The store watches a key's share only for a request that may wait. */
    private static void updatePause(ClaimRequest request, Status status) {
        LaneInStore lane = LaneInStore.of(request.waiter().lane());
        if (status == Status.KEY_FULL) {
            if (request.mayWait() && (!request.forNewcomer() || request.waiter().isQueued())) {
                lane.pause(request.limitPerKey(), request.shareHints());
            }
        } else if (status != Status.UNAVAILABLE) {
            lane.resume();
        }
    }

    /**
     * In a long fair queue the next waiter is always about to time out. If each has a key of its own, no other could use
     * its grant, and nobody would ever be admitted.
     */
    @Override
    public boolean delaysTimeoutOf(Waiter waiter) {
        LaneInStore lane = LaneInStore.of(waiter.lane());
        boolean delays = waiter.options.hasKey() && !lane.isShareHeldElsewhere() && !lane.hasUnclaimedWaiter();
        if (delays) {
            overdue.add(waiter);
        }
        return delays;
    }

    /** They go on waiting only while the answers are grants for them, or newcomers could overtake them for ever. */
    private void rejectOverdue(Lane lane, Followups after) {
        if (overdue.isEmpty()) {
            return;
        }
        List<Waiter> inLane =
                overdue.stream().filter(waiter -> waiter.lane() == lane).toList();
        if (inLane.stream().noneMatch(Waiter::isAdmitted)
                || LaneInStore.of(lane).hasUnclaimedWaiter()) {
            inLane.stream()
                    .filter(Waiter::isQueued)
                    .forEachOrdered(waiter -> admissions.reject(waiter, Reason.TIMEOUT, after));
        }
        overdue.removeIf(Waiter::isDecided);
    }

    /** A turn that the store kept for a call that has left would hold back a permit from other JVMs. */
    @Override
    public void onCallLeft(Waiter waiter, Followups after) {
        Key key = waiter.lane().key;
        if (key != null && waiter.lane().waiting == 0) {
            LaneInStore.of(waiter.lane()).resume();
            after.add(() -> store.nobodyWaits((String) key.value()));
        }
        if (queue.next() == null && claimsForWaiters == 0) {
            after.add(() -> store.nobodyWaits(null));
        }
    }

    @Override
    public void release(Waiter waiter) {
        // Before the lock, so that the store sees the release ahead of the next waiter's claim.
        Log.ifFails(Objects.requireNonNull(waiter.giveBack));
    }

    @Override
    public void onCallEnded(Waiter waiter) {
        onShareFreed(waiter.lane());
        budget.onPermitFreed();
    }

    @Override
    public void onSettingsChanged() {
        budget.allowOne();
    }

    private void onShareFreed(Lane lane) {
        LaneInStore.of(lane).onShareFreed();
        queue.refresh(lane);
    }

    private void keepPolling(Followups after) {
        if (queue.size() == 0) {
            budget.allowOne();
        } else if (!pollIsScheduled) {
            pollIsScheduled = true;
            after.add(this::schedulePoll);
        }
    }

    private void schedulePoll() {
        try {
            store.pollLater(this::poll);
        } catch (RuntimeException | Error failure) {
            pollIsScheduled = false;
            throw failure;
        }
    }

    private void poll() {
        pollIsScheduled = false;
        gate.decide(after -> budget.allowOne());
    }

    private final class StoreListener implements PermitStore.Listener {

        @Override
        public void onPermitFreed() {
            gate.decide(after -> budget.onPermitFreed());
        }

        @Override
        public void onShareFreed(String key) {
            gate.decide(after -> {
                Lane lane = queue.laneOf(new Key(key, key));
                if (lane == null) {
                    return;
                }
                // If others could use a permit, they lack one. A place in a share does not change that.
                if (queue.next() == null) {
                    budget.onPermitFreed();
                }
                StorePermits.this.onShareFreed(lane);
            });
        }

        @Override
        public void onCounted(int running) {
            runningEverywhere = Math.max(running, Reports.NO_CLUSTER_COUNT);
        }

        @Override
        public void onClosed() {
            gate.decide(after -> {
                storeIsClosed = true;
                admissions.closeFor(Reason.UNAVAILABLE);
            });
        }
    }
}
