package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.internal.support.Log;
import io.github.concurrencylimiter.spi.Claim;
import io.github.concurrencylimiter.spi.Claim.Status;
import io.github.concurrencylimiter.spi.PermitStore;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Permits that are kept in a store, which is asked outside the lock. Guarded by the gate's lock, but for {@link #send}.
 *
 * <p>A claim asks the store for one call's permits. A newcomer claims for itself. For the calls that wait, claims are sent
 * in the queue's order, as many at once as the {@link ClaimBudget} allows. Such a claim belongs to a lane and not to a call:
 * see {@link Grant}. Unless the limit is only observed, the permits that are held and claimed never exceed it.
 *
 * <p>A lane whose share is held elsewhere is paused until the store says that it may have room. While the budget is
 * empty, an answer or a poll is due, so no waiter depends on a hint.
 */
final class StorePermits implements PermitSource {

    /** A store may keep an entry for each permit, and serve nobody else while it writes them. */
    private static final int MAX_PERMITS_OF_A_CALL = 1_000;

    private final Gate gate;
    private final Admissions admissions;
    private final PermitStore store;
    private final WaitQueue queue;
    private final ClaimBudget budget = new ClaimBudget();
    private final OverdueWaiters overdue;
    private final ObservedQueue observed;

    /** Permits that were claimed and not yet answered, for newcomers too. */
    private long permitsInFlight;

    private int claimsForNewcomers;
    private int claimsForWaiters;
    private int heavyClaimsForWaiters;
    private boolean storeIsClosed;
    private volatile boolean pollIsScheduled;
    private volatile int runningEverywhere = Reports.NO_CLUSTER_COUNT;

    StorePermits(Gate gate, Admissions admissions, PermitStore store) {
        this.gate = gate;
        this.admissions = admissions;
        this.store = store;
        this.queue = admissions.queue;
        this.overdue = new OverdueWaiters(admissions);
        this.observed = new ObservedQueue(admissions);
    }

    @Override
    public boolean isLocal() {
        return false;
    }

    @Override
    public void start() {
        StoreListener listener = new StoreListener();
        store.connect(listener);
        listener.onLimitChanged();
    }

    @Override
    public int runningEverywhere() {
        return runningEverywhere;
    }

    @Override
    public int limitInForce(int own) {
        return store.limitInForce(own);
    }

    @Override
    public void changeLimitEverywhere(int own, int limit) {
        try {
            store.changeLimit(own, limit).toCompletableFuture().join();
        } catch (CompletionException failure) {
            Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
            throw new IllegalStateException(
                    "Limiter '" + gate.name() + "' keeps its limit, as the change could not be stored: "
                            + cause.getMessage(),
                    cause);
        }
    }

    @Override
    public void check(Waiter newcomer) {
        Settings settings = gate.settings();
        int share = newcomer.share == KeyShare.USUAL ? settings.usualShare() : newcomer.share;
        int permits = Math.min(Math.min(newcomer.options.weight(), share), settings.limit());
        if (permits > MAX_PERMITS_OF_A_CALL) {
            throw new IllegalArgumentException(
                    "Limiter '" + gate.name() + "' is shared between JVMs, so a call can take "
                            + "at most " + MAX_PERMITS_OF_A_CALL + " permits, but this one would take " + permits
                            + ". Count the weights and the limit in a larger unit.");
        }
        // The limit or the share that caps it may be raised while it waits.
        newcomer.weight = Math.min(newcomer.weight, MAX_PERMITS_OF_A_CALL);
    }

    @Override
    public boolean request(Waiter newcomer, Followups after) {
        boolean asks = newcomer.keyOnly || (hasRoomFor(newcomer) && (newcomer.passesQueue || asksAhead(newcomer)));
        if (asks) {
            claim(newcomer, after);
        }
        return asks;
    }

    /**
     * It awaits the answer as it would if the limit were enforced, so that the count is what enforcing would reject. That
     * would reject a call behind more unanswered ones than can run and wait, so such a call need not ask.
     */
    @Override
    public boolean observe(Waiter newcomer, Followups after) {
        Settings settings = admissions.settings();
        if (claimsForNewcomers < (long) settings.limit() + settings.queueSize()) {
            claim(newcomer, after);
        } else {
            admissions.admitObserved(newcomer, admissions.permitsFor(newcomer), true, after);
        }
        return true;
    }

    /**
     * Whether a newcomer who goes before every waiter that has no claim may get what those were refused. A waiter whose
     * permits are on their way is no reason to queue, as long as there seem to be some for the newcomer too. Or under
     * steady load a queue, once there, would never empty, and would let through only its size per round trip.
     */
    private boolean asksAhead(Waiter newcomer) {
        if (!newcomer.lane().willHaveRoomFor(newcomer)) {
            return false;
        }
        Waiter next = queue.next();
        if (next != null) {
            return freePermitsNeededBy(newcomer) < freePermitsNeededBy(next);
        }
        Waiter mostImportant = queue.oldest();
        return claimsForWaiters == 0
                || seemsToFit(newcomer)
                || (mostImportant != null && admissions.limitFor(newcomer) > admissions.limitFor(mostImportant));
    }

    @Override
    public void serveWaiters(Followups after) {
        if (storeIsClosed) {
            admissions.rejectWaiters(Reason.UNAVAILABLE, after);
        }
        Waiter next = queue.next();
        // A borrower needs no permit, so the budget has no say. A refusal pauses its lane.
        for (; next != null && next.keyOnly && hasRoomForClaimIn(next.lane()); next = queue.next()) {
            claim(next, after);
        }
        if (next != null && claimsForWaiters == 0) {
            budget.onNext(freePermitsNeededBy(next));
        }
        for (; next != null && mayClaimFor(next); next = queue.next()) {
            budget.spend();
            claim(next, after);
        }
        budget.trimTo(claimsForWaiters);
    }

    /** Behind a heavy waiter's claim, another could take the permits that are being gathered for it. */
    private boolean mayClaimFor(Waiter next) {
        return !budget.isEmpty()
                && hasRoomFor(next)
                && (heavyClaimsForWaiters == 0 || seemsToFit(next))
                && hasRoomForClaimIn(next.lane());
    }

    private boolean hasRoomForClaimIn(Lane lane) {
        return claimsForWaiters < LaneState.MAX_WAITERS_ASKED_FOR && isFirstProvidedFor(lane);
    }

    /** Claims of another kind make a lane's first waiter count as asked for. They must run out, or it never would be. */
    private boolean isFirstProvidedFor(Lane lane) {
        Waiter first = Objects.requireNonNull(queue.firstIn(lane));
        return lane.inSource.waitersAskedFor() == 0
                || LaneInStore.of(lane)
                        .hasClaimOf(admissions.permitsFor(first), admissions.withheldFrom(first), first.keyOnly);
    }

    private boolean hasRoomFor(Waiter waiter) {
        return admissions.running() + permitsInFlight + admissions.permitsFor(waiter) <= admissions.limitFor(waiter);
    }

    private boolean seemsToFit(Waiter waiter) {
        return unclaimedPermits(waiter) >= admissions.permitsFor(waiter);
    }

    private int unclaimedPermits(Waiter waiter) {
        long taken = Math.max(runningEverywhere, admissions.running()) + permitsInFlight;
        return (int) Math.max(0, admissions.limitFor(waiter) - taken);
    }

    private long freePermitsNeededBy(Waiter waiter) {
        return (long) admissions.permitsFor(waiter) + admissions.withheldFrom(waiter);
    }

    private void claim(Waiter waiter, Followups after) {
        Settings settings = admissions.settings();
        Lane lane = waiter.lane();
        ClaimRequest request = new ClaimRequest(
                waiter,
                !waiter.isQueued(),
                admissions.permitsFor(waiter),
                admissions.limitFor(waiter),
                admissions.withheldFrom(waiter),
                lane.share,
                !settings.observeOnly() && (waiter.isQueued() || (waiter.timeoutNanos > 0 && settings.mayQueue())),
                LaneInStore.of(lane).shareHints());
        permitsInFlight += request.permitsOfLimit();
        countInLane(request, 1);
        after.add(() -> send(request, after));
    }

    /** Either count keeps a place in the key's share, and the lane in being, until the answer comes. */
    private void countInLane(ClaimRequest request, int claims) {
        Lane lane = request.asker().lane();
        if (request.forNewcomer()) {
            claimsForNewcomers += claims;
            queue.addRunning(lane, claims * request.permits());
        } else {
            if (claims > 0) {
                LaneInStore.of(lane).add(request);
            } else {
                LaneInStore.of(lane).remove(request);
            }
            claimsForWaiters += claims;
            heavyClaimsForWaiters += request.permitsOfLimit() > 1 ? claims : 0;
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
        Waiter asker = request.asker();
        Status status = claim.status();
        permitsInFlight -= request.permitsOfLimit();
        if (admissions.settings().observeOnly() && !asker.isDecided()) {
            admitObserved(request, claim, after);
        } else {
            enforce(request, claim, after);
        }
        updatePause(request, status);
        // Only now, so that the lane outlives a newcomer's move from asking to waiting.
        countInLane(request, -1);
        overdue.onAnswer(asker.lane(), after);
        if (!asker.keyOnly) {
            int unclaimed = unclaimedPermits(Objects.requireNonNullElse(queue.next(), asker));
            budget.onAnswer(status, (long) request.permits() + request.withheld(), unclaimed, permitsInFlight == 0);
        }
        onCallLeft(asker, after);
        keepPolling(after);
    }

    private void admitObserved(ClaimRequest request, Claim claim, Followups after) {
        Waiter asker = request.asker();
        boolean wouldBeRejected = switch (claim.status()) {
            case GRANTED -> false;
            case FULL, KEY_FULL -> !observed.tryAdd(asker, claim.status() == Status.KEY_FULL);
            case UNAVAILABLE -> true;
        };
        asker.giveBack = claim::release;
        admissions.admitObserved(asker, request.permits(), wouldBeRejected, after);
    }

    private void enforce(ClaimRequest request, Claim claim, Followups after) {
        Waiter asker = request.asker();
        Status status = claim.status();
        if (status == Status.GRANTED) {
            Waiter taker = new Grant(admissions, request, runningEverywhere).taker();
            if (taker == null || !tryAdmit(taker, claim, after)) {
                after.add(claim::release);
            } else if (request.forNewcomer() && taker == asker) {
                queue.onOvertakenBy(asker);
            }
        }
        if (status == Status.UNAVAILABLE && !asker.isDecided()) {
            admissions.reject(asker, Reason.UNAVAILABLE, after);
        } else if (request.forNewcomer() && !asker.isDecided()) {
            Lane lane = asker.lane();
            // The newcomer's own claim still counts as running.
            long heldByKey = status == Status.KEY_FULL ? lane.share : lane.running - request.permits();
            admissions.queueOrReject(asker, heldByKey, after);
        }
    }

    private boolean tryAdmit(Waiter taker, Claim claim, Followups after) {
        // Set first, as a thread that sees its admission may end the call at once.
        taker.giveBack = claim::release;
        if (!admissions.tryAdmit(taker, after)) {
            taker.giveBack = null;
        }
        return taker.isAdmitted();
    }

    /** The store watches a key's share only for a request that may wait. */
    private static void updatePause(ClaimRequest request, Status status) {
        LaneInStore lane = LaneInStore.of(request.asker().lane());
        if (status == Status.KEY_FULL) {
            if (request.mayWait() && (!request.forNewcomer() || request.asker().isQueued())) {
                lane.pause(request.limitPerKey(), request.shareHints());
            }
        } else if (status != Status.UNAVAILABLE) {
            lane.resume();
        }
    }

    @Override
    public boolean delaysTimeoutOf(Waiter waiter) {
        return overdue.tryAdd(waiter);
    }

    /** A turn that the store kept for a call that has left would hold back permits from other JVMs. */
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

    /** Before the lock, so that the store sees the release ahead of the next waiter's claim. */
    @Override
    public void release(Waiter waiter) {
        // A call that observe-only let in may have nothing in the store.
        if (waiter.giveBack != null) {
            Log.ifFails(waiter.giveBack);
        }
    }

    @Override
    public void onCallEnded(Waiter waiter) {
        observed.onCallEnded(waiter);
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
        public void onLimitChanged() {
            gate.decide(after -> {
                admissions.followLimitRule();
                budget.allowOne();
            });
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
