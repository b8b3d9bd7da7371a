package io.github.concurrencylimiter.redis;

import io.github.concurrencylimiter.redis.Layout.Pool;
import io.github.concurrencylimiter.redis.Lease.State;
import io.github.concurrencylimiter.spi.PermitStore.Request;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The leases that Redis may have for one limiter of this JVM.
 *
 * <p>A lease is renewed while its call runs. After that it is released again and again, until Redis confirms it or it
 * must have expired. Whatever may have put a lease back after its release is followed by another release.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each outcome is handled where its command is sent.
final class Leases {

    /** Keeps one run of the script, during which Redis serves nobody else, to a few milliseconds. */
    private static final int MAX_PERMITS_IN_A_BATCH = 500;

    private final String limiterName;
    private final Script script;
    private final Pipeline pipeline;
    private final Options options;
    private final Set<Lease> leases = ConcurrentHashMap.newKeySet();
    private final AtomicLong opened = new AtomicLong();
    private final AtomicLong lost = new AtomicLong();
    private final AtomicLong lostAndLogged = new AtomicLong();

    Leases(String limiterName, Script script, Pipeline pipeline, Options options) {
        this.limiterName = limiterName;
        this.script = script;
        this.pipeline = pipeline;
        this.options = options;
    }

    Lease open(@Nullable Pool share, Request request) {
        Lease lease = new Lease(options.jvmId() + ":" + opened.incrementAndGet(), share, request);
        leases.add(lease);
        return lease;
    }

    void refused(Lease lease) {
        leases.remove(lease);
    }

    /** Ends a lease that Redis has, or may have. */
    CompletableFuture<?> release(Lease lease) {
        boolean wasHeld = lease.state == State.HELD;
        if (wasHeld || lease.state == State.CLAIMING) {
            lease.endedAt = System.nanoTime();
        }
        lease.state = State.RELEASING;
        return pipeline.sendSoon(Operation.release(lease)).whenComplete((found, failure) -> {
            if (failure != null) {
                lease.state = State.RELEASE_FAILED;
                leases.add(lease);
            } else {
                leases.remove(lease);
                if (wasHeld && found == 0) {
                    lost.incrementAndGet();
                }
            }
        });
    }

    /** The result never fails. */
    CompletableFuture<?> releaseAll() {
        return whenAllEnd(leases.stream().map(this::release).toList());
    }

    /** Forgets the failed releases whose leases have expired, and sends the others again if Redis answers. */
    void followUpReleases(boolean redisAnswers) {
        long expiredIfBefore = System.nanoTime() - options.lease().toNanos();
        leases.removeIf(lease -> lease.state == State.RELEASE_FAILED && lease.endedAt - expiredIfBefore < 0);
        if (redisAnswers) {
            leases.stream().filter(lease -> lease.state == State.RELEASE_FAILED).forEach(this::release);
        }
    }

    /**
     * One batch after another, as all at once could keep Redis busy for longer than the timeout. It ends with the
     * first that fails.
     */
    CompletableFuture<?> renewAll() {
        List<Lease> all = stillHeld(leases);
        CompletableFuture<?> renewed = CompletableFuture.completedFuture(true);
        for (int end = 0; end < all.size(); ) {
            int start = end;
            for (int permits = 0; permits < MAX_PERMITS_IN_A_BATCH && end < all.size(); end++) {
                permits += all.get(end).permits;
            }
            List<Lease> batch = all.subList(start, end);
            renewed = renewed.thenCompose(previous -> renew(stillHeld(batch)));
        }
        return renewed;
    }

    private static List<Lease> stillHeld(Collection<Lease> candidates) {
        return candidates.stream().filter(lease -> lease.state == State.HELD).toList();
    }

    private CompletableFuture<?> renew(List<Lease> batch) {
        return script.renew(batch).whenComplete((missingIds, failure) -> {
            Set<Object> missing = failure == null ? new HashSet<>(missingIds) : Set.of();
            for (Lease lease : batch) {
                boolean wasMissing = missing.contains(lease.id);
                if (lease.state == State.HELD) {
                    lost.addAndGet(wasMissing ? 1 : 0);
                } else if (wasMissing || failure != null) {
                    // Its release may have overtaken this renewal.
                    release(lease);
                }
            }
        });
    }

    boolean isEmpty() {
        return leases.isEmpty();
    }

    long lost() {
        return lost.get();
    }

    /** One line for all that were lost since the last, as a restart of Redis loses them all at once. */
    void logLost() {
        long total = lost.get();
        long fresh = total - lostAndLogged.getAndSet(total);
        if (fresh > 0) {
            Log.warn("Limiter '" + limiterName + "' lost " + fresh + (fresh == 1 ? " lease" : " leases")
                    + " of running calls, so its limit may have been exceeded. Either Redis lost data, or this JVM "
                    + "could not renew within " + options.lease().toMillis() + " ms");
        }
    }

    static CompletableFuture<?> whenAllEnd(List<? extends CompletableFuture<?>> commands) {
        return CompletableFuture.allOf(commands.toArray(CompletableFuture<?>[]::new))
                .handle((nothing, failure) -> true);
    }
}
