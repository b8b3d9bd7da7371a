package io.github.concurrencylimiter.redis;

import static java.util.Objects.requireNonNull;

import io.github.concurrencylimiter.redis.Layout.Pool;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The keys whose share was full for a waiting call. Each is watched until it is reported, which is when it may have room.
 *
 * <p>A hint from Redis usually names the key. In case none comes, the keys are also checked in rotation, one batch for
 * each poll, so that polling costs the same however many there are. A check renews this JVM's place in the key's line.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A check that fails is made again in the next rotation.
final class ShareWatch {

    private final Layout layout;
    private final Polls polls;
    private final Pipeline pipeline;
    private final Turns turns;
    private final Consumer<String> onRoom;

    private final ReentrantLock lock = new ReentrantLock();

    /** Guarded by the lock. Its order is that of the rotation, and its values are the keys' limits. */
    private final Map<String, Integer> watched = new LinkedHashMap<>();

    private volatile CompletableFuture<?> lastCheck = CompletableFuture.completedFuture(true);

    ShareWatch(Layout layout, Polls polls, Pipeline pipeline, Turns turns, Consumer<String> onRoom) {
        this.layout = layout;
        this.polls = polls;
        this.pipeline = pipeline;
        this.turns = turns;
        this.onRoom = onRoom;
    }

    void add(String key, int limitPerKey) {
        locked(() -> watched.put(key, limitPerKey) == null);
    }

    boolean remove(String key) {
        return locked(() -> watched.remove(key) != null);
    }

    boolean isEmpty() {
        return locked(watched::isEmpty);
    }

    /**
     * How long a place in a key's line lasts: for a rotation. In a burst, the claims that have not been sent yet may all
     * be watched before this one.
     */
    long placeMillis() {
        long keys = (long) locked(watched::size) + pipeline.backlogSize();
        return polls.placeMillis(1 + keys / Pipeline.MAX_BATCH);
    }

    /** Passed on even if the key is not watched yet: hints have a connection of their own, and may overtake a refusal. */
    void hint(String key) {
        remove(key);
        onRoom.accept(key);
    }

    /** Redis is down or closed, and the waiters find that out only by asking. */
    void reportAll() {
        locked(() -> List.copyOf(watched.keySet())).forEach(this::hint);
    }

    /** Checks the keys that have gone longest without, unless the last check is still under way. */
    void checkNext() {
        if (!lastCheck.isDone() || isEmpty()) {
            return;
        }
        long placeMillis = placeMillis();
        List<Operation> checks = new ArrayList<>();
        List<CompletableFuture<?>> reports = new ArrayList<>();
        locked(this::rotate).forEach((key, limitPerKey) -> {
            Operation check = Operation.watch(layout.shareOf(key), limitPerKey, placeMillis);
            checks.add(check);
            reports.add(check.answer.thenAccept(hasRoom -> onAnswer(key, hasRoom == 1)));
        });
        lastCheck = Leases.whenAllEnd(reports);
        pipeline.sendAll(checks);
    }

    private Map<String, Integer> rotate() {
        Map<String, Integer> first = new LinkedHashMap<>();
        for (String key : watched.keySet().stream().limit(Pipeline.MAX_BATCH).toList()) {
            first.put(key, requireNonNull(watched.remove(key)));
        }
        watched.putAll(first);
        return first;
    }

    private void onAnswer(String key, boolean hasRoom) {
        Pool share = layout.shareOf(key);
        if (hasRoom && remove(key)) {
            onRoom.accept(key);
        } else if (!hasRoom && !turns.hasJoined(share)) {
            // This JVM has left that line, but the check may have reached Redis later, and joined it again.
            pipeline.send(Operation.leave(share));
        }
    }

    private <T> T locked(Supplier<T> step) {
        lock.lock();
        try {
            return step.get();
        } finally {
            lock.unlock();
        }
    }
}
