package io.github.concurrencylimiter.redis;

import static io.lettuce.core.ScriptOutputType.INTEGER;
import static io.lettuce.core.ScriptOutputType.MULTI;

import io.github.concurrencylimiter.redis.Layout.Pool;
import io.github.concurrencylimiter.spi.Claim.Status;
import io.github.concurrencylimiter.spi.PermitStore.Request;
import io.lettuce.core.ScriptOutputType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The operations of permits.lua, for one limiter. Each outcome is recorded in its health. */
final class Script {

    private static final List<Status> ANSWERS = List.of(Status.GRANTED, Status.FULL, Status.KEY_FULL);

    private final Link link;
    private final Health health;
    private final Pool wholeLimit;
    private final String jvmId;
    private final String leaseMillis;
    private final String placeMillis;

    Script(Link link, Health health, Pool wholeLimit, Options options) {
        this.link = link;
        this.health = health;
        this.wholeLimit = wholeLimit;
        this.jvmId = options.jvmId();
        this.leaseMillis = Long.toString(options.lease().toMillis());
        this.placeMillis = Long.toString(options.placeMillis());
    }

    CompletableFuture<Status> claim(Lease lease, Request request) {
        return this.<Long>run(
                        INTEGER,
                        wholeLimit.keysWith(lease.share),
                        "claim",
                        jvmId,
                        lease.id,
                        leaseMillis,
                        Integer.toString(request.limit()),
                        Integer.toString(request.limitPerKey()),
                        request.mayWait() ? placeMillis : "0",
                        request.keyOnly() ? "1" : "0")
                .thenApply(answer -> ANSWERS.get(answer.intValue()));
    }

    /** Gives whether Redis still had the lease. */
    CompletableFuture<Boolean> release(Lease lease) {
        String[] keys = lease.keyOnly && lease.share != null ? lease.share.keys() : wholeLimit.keysWith(lease.share);
        return this.<Long>run(INTEGER, keys, "release", jvmId, lease.id).thenApply(found -> found == 1);
    }

    /** Gives the ids that Redis no longer had, and has again now. With no leases it shows that Redis takes writes. */
    CompletableFuture<List<String>> renew(List<Lease> leases) {
        List<String> keys = new ArrayList<>(List.of(wholeLimit.leases()));
        List<String> arguments = new ArrayList<>(List.of("renew", jvmId, leaseMillis));
        for (Lease lease : leases) {
            if (!lease.keyOnly) {
                keys.add(wholeLimit.leases());
                arguments.add(lease.id);
            }
            if (lease.share != null) {
                keys.add(lease.share.leases());
                arguments.add(lease.id);
            }
        }
        return run(MULTI, keys.toArray(String[]::new), arguments.toArray(String[]::new));
    }

    CompletableFuture<Long> leaveLine(Pool pool) {
        return run(INTEGER, pool.keys(), "leave", jvmId);
    }

    private <T> CompletableFuture<T> run(ScriptOutputType type, String[] keys, String... arguments) {
        return link.<T>run(type, keys, arguments).whenComplete((reply, failure) -> health.record(failure));
    }
}
