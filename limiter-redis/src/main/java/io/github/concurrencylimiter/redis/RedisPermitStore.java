package io.github.concurrencylimiter.redis;

import io.github.concurrencylimiter.redis.Layout.Pool;
import io.github.concurrencylimiter.spi.Claim;
import io.github.concurrencylimiter.spi.Claim.Status;
import io.github.concurrencylimiter.spi.PermitStore;
import io.lettuce.core.RedisCommandExecutionException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One limiter's permits in Redis, and the few that it may give out by itself while Redis does not answer. */
@SuppressWarnings("FutureReturnValueIgnored") // Leases follows up its releases, and a place in line expires.
final class RedisPermitStore implements PermitStore {

    private final Link link;
    private final Layout layout;
    private final Options options;
    private final Health health;
    private final Script script;
    private final Leases leases;
    private final @Nullable Semaphore outagePermits;
    private final Set<Pool> linesJoined = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable Runnable> hint = new AtomicReference<>();

    private volatile CompletableFuture<?> renewal = CompletableFuture.completedFuture(true);
    private volatile long renewedAt = System.nanoTime();
    private volatile boolean closed;

    RedisPermitStore(Link link, Layout layout, Options options, int outageMaxConcurrent) {
        this.link = link;
        this.layout = layout;
        this.options = options;
        this.health = new Health(layout.limiterName(), options.graceNanos());
        this.script = new Script(link, health, layout.wholeLimit(), options);
        this.leases = new Leases(layout.limiterName(), script, options);
        this.outagePermits = outageMaxConcurrent == 0 ? null : new Semaphore(outageMaxConcurrent);
    }

    @Override
    public CompletionStage<Claim> claim(Request request) {
        if (closed || health.isOutage() || !link.isConnected()) {
            return CompletableFuture.completedFuture(claimWithoutRedis(request));
        }
        String key = request.key();
        Lease lease = leases.open(key == null ? null : layout.shareOf(key), request.keyOnly());
        return script.claim(lease, request).handle((status, failure) -> {
            if (failure == null && !closed) {
                return status == Status.GRANTED ? granted(lease) : refused(lease, status, request);
            }
            if (failure != null && failure.getCause() instanceof RedisCommandExecutionException) {
                leases.refused(lease);
            } else {
                // Without an answer, Redis may have granted it.
                leases.release(lease);
            }
            return claimWithoutRedis(request);
        });
    }

    private Claim granted(Lease lease) {
        lease.state = Lease.State.HELD;
        if (!lease.keyOnly && !linesJoined.isEmpty()) {
            linesJoined.remove(layout.wholeLimit());
            if (lease.share != null) {
                linesJoined.remove(lease.share);
            }
        }
        return Claim.granted(() -> {
            if (!closed) {
                leases.release(lease);
            }
        });
    }

    private Claim refused(Lease lease, Status status, Request request) {
        leases.refused(lease);
        if (request.mayWait() && lease.share != null) {
            linesJoined.add(lease.share);
        }
        if (request.mayWait() && status == Status.FULL) {
            linesJoined.add(layout.wholeLimit());
        }
        return status == Status.FULL ? Claim.full() : Claim.keyFull();
    }

    private Claim claimWithoutRedis(Request request) {
        if (closed || outagePermits == null) {
            return Claim.unavailable();
        }
        if (request.keyOnly()) {
            // It runs inside a call that has a permit, and so adds nothing to those that run.
            return Claim.granted(() -> {});
        }
        return outagePermits.tryAcquire() ? Claim.granted(outagePermits::release) : Claim.unavailable();
    }

    @Override
    public void nobodyWaits(@Nullable String key) {
        if (!linesJoined.isEmpty()) {
            Pool pool = key == null ? layout.wholeLimit() : layout.shareOf(key);
            if (linesJoined.remove(pool) && !closed && !health.isOutage()) {
                script.leaveLine(pool);
            }
        }
    }

    @Override
    public void onPermitFreed(Runnable hint) {
        if (!this.hint.compareAndSet(null, hint)) {
            throw new IllegalStateException("The store of '" + layout.limiterName() + "' already serves a limiter");
        }
    }

    @Override
    public String keyOf(Object key) {
        return layout.keyOf(key);
    }

    void hint() {
        Runnable limiter = hint.get();
        if (limiter != null) {
            limiter.run();
        }
    }

    /** Does what is due. To be called often. */
    void keepUp() {
        boolean inDoubt = health.isFailing() || !link.isConnected();
        if (renewal.isDone() && (inDoubt || System.nanoTime() - renewedAt >= options.renewalNanos())) {
            renew();
        }
        leases.followUpReleases(!inDoubt);
        leases.logLost();
    }

    /** The result never fails, and comes within the timeout. */
    CompletableFuture<?> renew() {
        renewedAt = System.nanoTime();
        CompletableFuture<?> started = leases.renewAll();
        renewal = started;
        return started;
    }

    Health health() {
        return health;
    }

    long lostLeases() {
        return leases.lost();
    }

    /** Takes all that this JVM has out of Redis. The result never fails, and comes within the timeout. */
    CompletableFuture<?> close() {
        closed = true;
        List<CompletableFuture<?>> commands = new ArrayList<>();
        linesJoined.forEach(pool -> commands.add(script.leaveLine(pool)));
        commands.add(leases.releaseAll().thenRun(leases::logLost));
        return Leases.whenAllEnd(commands);
    }
}
