package io.github.concurrencylimiter.redis;

import io.github.concurrencylimiter.redis.Layout.Pool;
import io.github.concurrencylimiter.redis.StoredLimit.Change;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;

/** The ways to run permits.lua for one limiter. Outcomes are recorded in its health. */
final class Script {

    /** A batch's reply ends with the number of leases, and the three of the stored change. */
    private static final int NUMBERS_AFTER_THE_ANSWERS = 4;

    private final Link link;
    private final StoredLimit storedLimit;
    private final Health health;
    private final Layout layout;
    private final Options options;
    private final String leaseMillis;
    private final IntConsumer onCounted;
    private volatile long lastBatchAt = System.nanoTime();

    /** Only a check that has passed puts it off. Or the batches behind one that is refused would end the failure. */
    private volatile long evictionCheckDueAt = System.nanoTime();

    /** Each run tells {@code onCounted} how many leases all JVMs hold, or -1 if it fails. */
    Script(Link link, Health health, Layout layout, Options options, StoredLimit storedLimit, IntConsumer onCounted) {
        this.storedLimit = storedLimit;
        this.link = link;
        this.health = health;
        this.layout = layout;
        this.options = options;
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
            arguments.add(Integer.toString(operation.permits));
            arguments.add(Integer.toString(operation.numbers.length));
            for (long number : operation.numbers) {
                arguments.add(Long.toString(number));
            }
        }
        boolean checkIsDue = health.isFailing() || System.nanoTime() - evictionCheckDueAt >= 0;
        Change known = storedLimit.known();
        return runBatch(keys, arguments, checkIsDue, known, storedLimit.follows(known));
    }

    /**
     * Shows whether a claim would work, and counts the leases. It names a key that never exists: while a cluster moves
     * the limiter's slot, it refuses just those commands that name several keys of which one is missing.
     */
    CompletableFuture<?> probe() {
        Change known = storedLimit.known();
        return probe(known, storedLimit.follows(known));
    }

    private CompletableFuture<?> probe(Change change, boolean keep) {
        List<String> keys = new ArrayList<>(List.of(layout.wholeLimit().leases(), layout.absentKey()));
        return runBatch(keys, List.of(), true, change, keep);
    }

    /** The first probe gives the version to go beyond, and keeps a change from being sent to a Redis that is down. */
    CompletableFuture<?> changeLimit(int configured, int limit) {
        return probe().thenCompose(answered -> {
            Change last = storedLimit.known();
            Change change = last.followedBy(configured, limit);
            return probe(change, true).whenComplete((stored, failure) -> {
                if (failure != null) {
                    storedLimit.undo(change, last);
                }
            });
        });
    }

    long nanosSinceLastBatch() {
        return System.nanoTime() - lastBatchAt;
    }

    private CompletableFuture<List<Long>> runBatch(
            List<String> keys, List<String> operations, boolean checkIsDue, Change change, boolean keep) {
        lastBatchAt = System.nanoTime();
        String refusesEviction = checkIsDue && !options.allowEviction() ? "1" : "0";
        List<String> arguments = new ArrayList<>(List.of("batch", options.jvmId(), leaseMillis, refusesEviction));
        arguments.add(Long.toString(change.version()));
        arguments.add(change.replaced() + ":" + change.limit());
        arguments.add(keep ? "1" : "0");
        arguments.addAll(operations);
        keys.add(layout.storedLimit());
        return link.<Long>run(keys, arguments).whenComplete((answers, failure) -> {
            health.record(failure);
            if (failure != null) {
                evictionCheckDueAt = System.nanoTime();
                onCounted.accept(-1);
                return;
            }
            if (checkIsDue) {
                evictionCheckDueAt = System.nanoTime() + options.renewalNanos();
            }
            List<Long> end = answers.subList(answers.size() - NUMBERS_AFTER_THE_ANSWERS, answers.size());
            onCounted.accept(end.get(0).intValue());
            storedLimit.onAnswer(
                    change,
                    new Change(end.get(1), end.get(2).intValue(), end.get(3).intValue()));
        });
    }

    /** Gives the ids that Redis no longer had, and has again now. That this works does not show that a claim would. */
    CompletableFuture<List<Object>> renew(List<Lease> leases) {
        String wholeLimit = layout.wholeLimit().leases();
        List<String> keys = new ArrayList<>(List.of(wholeLimit));
        List<String> arguments = new ArrayList<>(List.of("renew", options.jvmId(), leaseMillis));
        for (Lease lease : leases) {
            for (int permit = 1; permit <= lease.permits; permit++) {
                if (!lease.keyOnly) {
                    keys.add(wholeLimit);
                    arguments.add(lease.idOfPermit(permit));
                }
                if (lease.share != null) {
                    keys.add(lease.share.leases());
                    arguments.add(lease.idOfPermit(permit));
                }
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
