package io.github.concurrencylimiter.redis;

import io.github.concurrencylimiter.redis.Layout.Pool;
import io.github.concurrencylimiter.spi.Claim;
import io.github.concurrencylimiter.spi.Claim.Status;
import io.github.concurrencylimiter.spi.PermitStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One limiter's permits in Redis, and the few that it may give out by itself while Redis does not answer. */
@SuppressWarnings("FutureReturnValueIgnored") // Leases follows up its releases, and a place in line expires.
final class RedisPermitStore implements PermitStore {

    /** The answers to a claim, in the order in which the script numbers them. */
    private static final List<Status> ANSWERS = List.of(Status.GRANTED, Status.FULL, Status.KEY_FULL);

    /** What Redis refuses for a reason is tried again less often than what it did not answer. */
    private static final long AFTER_A_REFUSAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Hears what the store learns before its limiter is built. */
    private static final Listener NO_LIMITER = new Listener() {
        @Override
        public void onPermitFreed() {}

        @Override
        public void onShareFreed(String key) {}

        @Override
        public void onCounted(int running) {}

        @Override
        public void onLimitChanged() {}

        @Override
        public void onClosed() {}
    };

    private final Link link;
    private final Layout layout;
    private final Options options;
    private final Polls polls;
    private final Health health;
    private final StoredLimit storedLimit;
    private final Script script;
    private final Turns turns;
    private final Pipeline pipeline;
    private final Leases leases;
    private final ShareWatch fullShares;
    private final int outageMaxConcurrent;
    private final Semaphore outagePermits;
    private final AtomicBoolean hasLimiter = new AtomicBoolean();
    private final AtomicBoolean pollIsScheduled = new AtomicBoolean();
    private final AtomicReference<@Nullable Runnable> pollOfLimiter = new AtomicReference<>();

    private volatile Listener limiter = NO_LIMITER;
    private volatile int running = -1;
    private volatile CompletableFuture<?> renewal = CompletableFuture.completedFuture(true);
    private volatile long renewedAt = System.nanoTime();
    private volatile boolean renewalFailed;
    private volatile boolean closed;

    RedisPermitStore(
            Link link,
            Layout layout,
            Options options,
            ScheduledExecutorService timer,
            Polls polls,
            int outageMaxConcurrent) {
        this.link = link;
        this.layout = layout;
        this.options = options;
        this.polls = polls;
        this.health = new Health(layout.limiterName(), options.graceNanos());
        this.storedLimit = new StoredLimit(() -> limiter.onLimitChanged());
        this.script = new Script(link, health, layout, options, storedLimit, this::counted);
        this.turns = new Turns(layout.wholeLimit());
        this.pipeline = new Pipeline(script, timer, turns::isWaiting);
        this.leases = new Leases(layout.limiterName(), script, pipeline, options);
        this.fullShares = new ShareWatch(layout, polls, pipeline, turns, key -> limiter.onShareFreed(key));
        this.outageMaxConcurrent = outageMaxConcurrent;
        this.outagePermits = new Semaphore(outageMaxConcurrent);
    }

    @Override
    public CompletionStage<Claim> claim(Request request) {
        if (closed || health.isOutage() || !link.isConnected()) {
            return CompletableFuture.completedFuture(claimWithoutRedis(request));
        }
        String key = request.key();
        Lease lease = leases.open(key == null ? null : layout.shareOf(key), request);
        Operation claim = Operation.claim(
                lease,
                turns.holdingsFor(lease),
                request.mayWait() ? polls.placeMillis(1) : 0,
                key == null ? 0 : fullShares.placeMillis());
        return pipeline.send(claim).handle((answer, failure) -> {
            if (failure != null || closed) {
                // Redis may have granted it, even in a batch that then failed.
                leases.release(lease);
                return claimWithoutRedis(request);
            }
            Status status = ANSWERS.get(answer.intValue());
            return status == Status.GRANTED ? granted(lease) : refused(lease, status, request);
        });
    }

    private Claim granted(Lease lease) {
        lease.state = Lease.State.HELD;
        turns.addHeld(lease, 1);
        return Claim.granted(() -> {
            turns.addHeld(lease, -1);
            if (!closed) {
                leases.release(lease);
            }
        });
    }

    private Claim refused(Lease lease, Status status, Request request) {
        leases.refused(lease);
        if (request.mayWait()) {
            String key = request.key();
            turns.joined(lease.share);
            if (status == Status.FULL) {
                turns.joined(null);
            } else if (key != null) {
                fullShares.add(key, request.limitPerKey());
                schedulePoll();
            }
        }
        return status == Status.FULL ? Claim.full() : Claim.keyFull();
    }

    private Claim claimWithoutRedis(Request request) {
        if (closed || outageMaxConcurrent == 0) {
            return Claim.unavailable();
        }
        if (request.keyOnly()) {
            // It runs inside a call that has a permit, and so adds nothing to those that run.
            return Claim.granted(() -> {});
        }
        int permits = Math.min(request.permits(), outageMaxConcurrent);
        return outagePermits.tryAcquire(permits)
                ? Claim.granted(() -> outagePermits.release(permits))
                : Claim.unavailable();
    }

    @Override
    public void nobodyWaits(@Nullable String key) {
        if (turns.isWaiting()) {
            Pool share = key == null ? null : layout.shareOf(key);
            boolean wasWatched = key != null && fullShares.remove(key);
            if (turns.leave(share) && !closed && !health.isOutage()) {
                pipeline.send(Operation.leave(share));
            }
            if (key != null && wasWatched) {
                // A call may have come to wait under it meanwhile, and must then ask again to be watched.
                limiter.onShareFreed(key);
            }
        }
    }

    @Override
    public void pollLater(Runnable poll) {
        pollOfLimiter.set(poll);
        schedulePoll();
    }

    private void schedulePoll() {
        if (pollIsScheduled.compareAndSet(false, true)) {
            polls.schedule(this::poll);
        }
    }

    private void poll() {
        pollIsScheduled.set(false);
        if (!closed && !fullShares.isEmpty()) {
            schedulePoll();
            fullShares.checkNext();
        }
        Runnable poll = pollOfLimiter.getAndSet(null);
        if (poll != null) {
            poll.run();
        }
    }

    @Override
    public void connect(Listener limiter) {
        if (!hasLimiter.compareAndSet(false, true)) {
            throw new IllegalStateException("The store of '" + layout.limiterName() + "' already serves a limiter");
        }
        this.limiter = limiter;
        limiter.onCounted(running);
    }

    @Override
    public CompletionStage<?> changeLimit(int configured, int limit) {
        return script.changeLimit(configured, limit).exceptionally(failure -> {
            throw new IllegalStateException("Redis cannot be used: " + Health.explain(Log.describe(failure)), failure);
        });
    }

    @Override
    public int limitInForce(int configured) {
        return storedLimit.limitInForce(configured);
    }

    /** Some JVM has stored a change, which the answer to any batch brings. */
    void onLimitStored() {
        if (!closed) {
            script.probe();
        }
    }

    @Override
    public String keyOf(Object key) {
        return layout.keyOf(key);
    }

    private void counted(int leasesEverywhere) {
        running = closed ? -1 : leasesEverywhere;
        limiter.onCounted(running);
    }

    void hint(@Nullable String key) {
        if (key != null) {
            fullShares.hint(key);
        } else {
            limiter.onPermitFreed();
        }
    }

    /** Does what is due. To be called often. */
    void keepUp() {
        if (closed) {
            return;
        }
        boolean inDoubt = health.isFailing() || !link.isConnected();
        if (renewal.isDone()) {
            long sinceRenewal = System.nanoTime() - renewedAt;
            if (inDoubt || renewalFailed) {
                if (!health.isRefused() || sinceRenewal >= Math.min(AFTER_A_REFUSAL_NANOS, options.renewalNanos())) {
                    renew();
                }
            } else if (sinceRenewal >= options.renewalNanos()) {
                renewal = renewLeases();
            } else if (isProbeDue()) {
                renewal = script.probe();
            }
        }
        leases.followUpReleases(!inDoubt);
        leases.logLost();
        if (health.isOutage()) {
            fullShares.reportAll();
        }
    }

    /** A poll does all that a probe does, and a renewal most of it. */
    private boolean isProbeDue() {
        long interval =
                leases.isEmpty() ? options.renewalNanos() : options.lease().toNanos();
        return !pollIsScheduled.get() && script.nanosSinceLastBatch() >= interval;
    }

    /** Renews and probes. The result never fails, and comes with the first timeout at the latest. */
    CompletableFuture<?> renew() {
        CompletableFuture<?> started = Leases.whenAllEnd(List.of(renewLeases(), script.probe()));
        renewal = started;
        return started;
    }

    private CompletableFuture<?> renewLeases() {
        renewedAt = System.nanoTime();
        return leases.renewAll().whenComplete((nothing, failure) -> renewalFailed = failure != null);
    }

    Health health() {
        return health;
    }

    long lostLeases() {
        return leases.lost();
    }

    /** Takes all that this JVM has out of Redis. The result never fails, and comes with the first timeout at the latest. */
    CompletableFuture<?> close() {
        closed = true;
        health.close();
        List<CompletableFuture<?>> commands = new ArrayList<>();
        turns.leaveAll().forEach(leave -> commands.add(pipeline.sendSoon(leave)));
        commands.add(leases.releaseAll().thenRun(leases::logLost));
        counted(-1);
        limiter.onClosed();
        fullShares.reportAll();
        return Leases.whenAllEnd(commands);
    }
}
