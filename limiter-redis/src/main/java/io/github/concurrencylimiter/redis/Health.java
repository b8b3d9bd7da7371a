package io.github.concurrencylimiter.redis;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Whether Redis answers for one limiter. That is not the same for all, as they may be on different nodes of a cluster.
 *
 * <p>One failure only fails its own call, so that a pause of a moment does not empty the queue. Failures with no success
 * between them for a while are an outage, in which only renewals try.
 */
final class Health {

    private final String limiterName;
    private final long graceNanos;
    private final AtomicReference<@Nullable Long> failingSince = new AtomicReference<>();

    Health(String limiterName, long graceNanos) {
        this.limiterName = limiterName;
        this.graceNanos = graceNanos;
    }

    void record(@Nullable Throwable failure) {
        if (failure == null) {
            if (isFailing() && failingSince.getAndSet(null) != null) {
                Log.info("Limiter '" + limiterName + "' can use Redis again");
            }
        } else if (!isFailing() && failingSince.compareAndSet(null, System.nanoTime())) {
            String cause = Log.describe(failure);
            Log.warn("Limiter '" + limiterName + "' cannot use Redis, and keeps trying: " + cause
                    + (cause.startsWith("MOVED") ? ". This is a Redis Cluster, which needs a RedisClusterClient" : ""));
        }
    }

    boolean isFailing() {
        return failingSince.get() != null;
    }

    boolean isOutage() {
        Long since = failingSince.get();
        return since != null && System.nanoTime() - since > graceNanos;
    }
}
