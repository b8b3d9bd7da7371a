package io.github.concurrencylimiter.redis;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Whether Redis answers for one limiter. That is not the same for all: they may be on different nodes of a cluster, and
 * Redis may refuse one's keys.
 *
 * <p>One failure only fails its own calls, so that a pause of a moment does not empty the queue. Failures with no
 * success between them for a while are an outage, in which only renewals and probes try.
 */
final class Health {

    /** Keeps the log short when some commands fail and others succeed. */
    private static final long BETWEEN_WARNINGS_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** How permits.lua says that the server may evict keys. The policy follows. */
    private static final String EVICTS = "EVICTS ";

    /** Since when commands have failed, and why the last one did. */
    private record Failing(long since, String cause) {}

    private final String limiterName;
    private final long graceNanos;
    private volatile @Nullable Failing failing;
    private volatile boolean closed;

    private final ReentrantLock lock = new ReentrantLock();
    private boolean loggedAsFailing;
    private long warnedAt = System.nanoTime() - BETWEEN_WARNINGS_NANOS;

    Health(String limiterName, long graceNanos) {
        this.limiterName = limiterName;
        this.graceNanos = graceNanos;
    }

    void record(@Nullable Throwable failure) {
        if (failure == null && !isFailing()) {
            return;
        }
        lock.lock();
        try {
            if (failure != null) {
                failed(Log.describe(failure));
            } else {
                recovered();
            }
        } finally {
            lock.unlock();
        }
    }

    private void failed(String cause) {
        long now = System.nanoTime();
        Failing before = failing;
        failing = new Failing(before == null ? now : before.since(), cause);
        if (!closed && !loggedAsFailing && now - warnedAt >= BETWEEN_WARNINGS_NANOS) {
            loggedAsFailing = true;
            warnedAt = now;
            Log.warn("Limiter '" + limiterName + "' cannot use Redis, and keeps trying: " + explain(cause));
        }
    }

    private void recovered() {
        failing = null;
        if (loggedAsFailing && !closed) {
            Log.info("Limiter '" + limiterName + "' can use Redis again");
        }
        loggedAsFailing = false;
    }

    static String explain(String cause) {
        if (cause.startsWith(EVICTS)) {
            return "Redis has a maxmemory and the maxmemory-policy " + cause.substring(EVICTS.length())
                    + ", so it may drop the leases of running calls and let the limit be passed."
                    + " Use a Redis with the policy noeviction, or accept that with allowEviction";
        }
        if (cause.startsWith("MOVED")) {
            return cause + ". This is a Redis Cluster, which needs a RedisClusterClient";
        }
        return cause.startsWith("TRYAGAIN")
                ? cause + ". The cluster is moving this limiter's slot to another node"
                : cause;
    }

    /** From now on failures are expected, and not logged. */
    void close() {
        closed = true;
    }

    boolean isFailing() {
        return failing != null;
    }

    boolean isOutage() {
        Failing now = failing;
        return now != null && System.nanoTime() - now.since() > graceNanos;
    }

    /** Whether the last failure was one that someone must mend in Redis, and that a new connection would meet too. */
    boolean isRefused() {
        String cause = lastCause();
        return cause.startsWith(EVICTS) || cause.startsWith("NOPERM") || cause.contains("WRONGTYPE");
    }

    /** Null unless the last command failed because the server may evict keys. */
    @Nullable
    String whyEvictionIsRefused() {
        String cause = lastCause();
        return cause.startsWith(EVICTS) ? explain(cause) : null;
    }

    private String lastCause() {
        Failing now = failing;
        return now == null ? "" : now.cause();
    }
}
