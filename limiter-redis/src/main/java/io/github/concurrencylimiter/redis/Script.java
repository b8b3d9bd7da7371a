package io.github.concurrencylimiter.redis;

import io.github.concurrencylimiter.redis.Layout.Pool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;

/** The ways to run permits.lua for one limiter. Outcomes are recorded in its health. */
final class Script {

    private final Link link;
    private final Health health;
    private final Layout layout;
    private final Options options;
    private final String leaseMillis;
    private final IntConsumer onCounted;
    private volatile long lastBatchAt = System.nanoTime();
    private volatile long evictionCheckedAt;

    /** Each run tells {@code onCounted} how many leases all JVMs hold, or -1 if it fails. */
    Script(Link link, Health health, Layout layout, Options options, IntConsumer onCounted) {
        this.link = link;
        this.health = health;
        this.layout = layout;
        this.options = options;
        this.evictionCheckedAt = System.nanoTime() - options.renewalNanos();
        this.leaseMillis = Long.toString(options.lease().toMillis());
        this.onCounted = onCounted;
    }

    /** Runs operations in order, as one command. Gives their answers by index, and does not complete them. */
    CompletableFuture<List<Long>> batch(List<Operation> operations) {
        List<String> keys = new ArrayList<>(layout.wholeLimit().keys());
        List<String> arguments = new ArrayList<>();
        Map<Pool, Integer> indexes = new HashMap<>();
        for (Operation operation : operations) {
            Pool share = operation.share;
            if (share != null && indexes.putIfAbsent(share, keys.size() + 1) == null) {
                keys.addAll(share.keys());
            }
            arguments.add(operation.name);
            arguments.add(Integer.toString(indexes.getOrDefault(share, 0)));
            arguments.add(operation.leaseId);
            arguments.add(Integer.toString(operation.numbers.length));
            for (long number : operation.numbers) {
                arguments.add(Long.toString(number));
            }
        }
        return runBatch(
                keys, arguments, health.isFailing() || System.nanoTime() - evictionCheckedAt >= options.renewalNanos());
    }

    /**
     * Shows whether a claim would work, and counts the leases. It names a key that never exists: while a cluster moves
     * the limiter's slot, it refuses just those commands that name several keys of which one is missing.
     */
    CompletableFuture<?> probe() {
        return runBatch(List.of(layout.wholeLimit().leases(), layout.absentKey()), List.of(), true);
    }

    long nanosSinceLastBatch() {
        return System.nanoTime() - lastBatchAt;
    }

    private CompletableFuture<List<Long>> runBatch(List<String> keys, List<String> operations, boolean checkIsDue) {
        lastBatchAt = System.nanoTime();
        if (checkIsDue) {
            evictionCheckedAt = lastBatchAt;
        }
        String refusesEviction = checkIsDue && !options.allowEviction() ? "1" : "0";
        List<String> arguments = new ArrayList<>(List.of("batch", options.jvmId(), leaseMillis, refusesEviction));
        arguments.addAll(operations);
        return link.<Long>run(keys, arguments).whenComplete((answers, failure) -> {
            health.record(failure);
            onCounted.accept(failure == null ? answers.get(answers.size() - 1).intValue() : -1);
        });
    }

    /** Gives the ids that Redis no longer had, and has again now. That this works does not show that a claim would. */
    CompletableFuture<List<Object>> renew(List<Lease> leases) {
        String wholeLimit = layout.wholeLimit().leases();
        List<String> keys = new ArrayList<>(List.of(wholeLimit));
        List<String> arguments = new ArrayList<>(List.of("renew", options.jvmId(), leaseMillis));
        for (Lease lease : leases) {
            if (!lease.keyOnly) {
                keys.add(wholeLimit);
                arguments.add(lease.id);
            }
            if (lease.share != null) {
                keys.add(lease.share.leases());
                arguments.add(lease.id);
            }
        }
        return link.run(keys, arguments)
                .whenComplete((reply, failure) -> {
                    if (failure != null) {
                        health.record(failure);
                        onCounted.accept(-1);
                    } else if (!health.isFailing()) {
                        onCounted.accept(((Long) reply.get(0)).intValue());
                    }
                })
                .thenApply(reply -> reply.subList(1, reply.size()));
    }
}
