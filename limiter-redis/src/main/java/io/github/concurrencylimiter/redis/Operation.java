package io.github.concurrencylimiter.redis;

import io.github.concurrencylimiter.redis.Layout.Pool;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One step of a batch in permits.lua, where the function of its name says what the numbers and the answer mean. */
final class Operation {

    final String name;
    final @Nullable Pool share;
    final String leaseId;
    final int permits;
    final long[] numbers;
    final CompletableFuture<Long> answer = new CompletableFuture<>();

    private Operation(String name, @Nullable Pool share, String leaseId, int permits, long... numbers) {
        this.permits = permits;
        this.name = name;
        this.share = share;
        this.leaseId = leaseId;
        this.numbers = numbers;
    }

    static Operation claim(Lease lease, Turns.Holdings own, long placeMillis, long sharePlaceMillis) {
        return new Operation(
                "claim",
                lease.share,
                lease.id,
                lease.permits,
                lease.keyOnly ? 1 : 0,
                lease.limit,
                lease.withheld,
                lease.limitPerKey,
                own.inAll(),
                own.inShare(),
                placeMillis,
                sharePlaceMillis);
    }

    static Operation release(Lease lease) {
        return new Operation(
                "release", lease.share, lease.id, lease.permits, lease.keyOnly ? 1 : 0, lease.limit, lease.limitPerKey);
    }

    /** Leaves the line of a share, or with null that of the whole limit. */
    static Operation leave(@Nullable Pool share) {
        return new Operation("leave", share, "", 0);
    }

    static Operation watch(Pool share, int limitPerKey, long placeMillis) {
        return new Operation("watch", share, "", 0, limitPerKey, placeMillis);
    }
}
