package io.github.concurrencylimiter.redis;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends one limiter's operations to Redis in batches, with a bound on how many are under way.
 *
 * <p>The rest wait here, where no timeout runs, and fill larger batches. A
 * batch that fails takes the backlog with it, so nothing waits for more than one failure.
 *
 * <p>Batches are sent in order, which saves refusals. Nothing may rely on that: see {@link Link}.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches the answers of the operations.
final class Pipeline {

    /** With this many, an operation waits for an eighth of a round trip at most before it is sent. */
    private static final int MAX_BATCHES_UNDER_WAY = 8;

    /** Keeps one run of the script, during which Redis serves nobody else, to about a millisecond. */
    static final int MAX_BATCH = 50;

    /** The same for heavy calls. A batch ends with the operation that reaches this. */
    private static final int MAX_PERMITS_IN_A_BATCH = 500;

    /** Long enough for the releasing thread to make its claim, even if it loses its core in between. */
    private static final long WAIT_FOR_CLAIM_MICROS = 1_000;

    /** A claim that comes this soon after a release shows a caller in a loop, whose next claim will do the same. */
    private static final long BACK_TO_BACK_NANOS = MICROSECONDS.toNanos(100);

    private final Script script;
    private final ScheduledExecutorService timer;
    private final BooleanSupplier callsWait;
    private final AtomicBoolean flushIsScheduled = new AtomicBoolean();
    private volatile long deferredAt = System.nanoTime() - BACK_TO_BACK_NANOS;
    private volatile boolean backToBack;

    // Held while a batch is handed to Lettuce, to keep the order. Never held while an answer is completed.
    private final ReentrantLock lock = new ReentrantLock();
    private final Queue<Operation> backlog = new ArrayDeque<>();
    private int underWay;

    Pipeline(Script script, ScheduledExecutorService timer, BooleanSupplier callsWait) {
        this.script = script;
        this.timer = timer;
        this.callsWait = callsWait;
    }

    CompletableFuture<Long> send(Operation operation) {
        backToBack = System.nanoTime() - deferredAt < BACK_TO_BACK_NANOS;
        sendAll(List.of(operation));
        return operation.answer;
    }

    void sendAll(List<Operation> operations) {
        enqueue(operations);
        flush();
    }

    /**
     * Leaves the sending to another thread, so that a claim that comes straight after can take this along. Redis then
     * runs one script in place of two, and can give a released permit back to this JVM.
     */
    CompletableFuture<Long> sendSoon(Operation operation) {
        enqueue(List.of(operation));
        if (flushIsScheduled.compareAndSet(false, true)) {
            boolean claimWillFollow = backToBack || callsWait.getAsBoolean();
            backToBack = false;
            try {
                timer.schedule(this::scheduledFlush, claimWillFollow ? WAIT_FOR_CLAIM_MICROS : 0, MICROSECONDS);
            } catch (RejectedExecutionException closed) {
                scheduledFlush();
            }
        }
        deferredAt = System.nanoTime();
        return operation.answer;
    }

    private void scheduledFlush() {
        flushIsScheduled.set(false);
        flush();
    }

    private void enqueue(List<Operation> operations) {
        lock.lock();
        try {
            backlog.addAll(operations);
        } finally {
            lock.unlock();
        }
    }

    /** How many operations have not been sent yet. */
    int backlogSize() {
        lock.lock();
        try {
            return backlog.size();
        } finally {
            lock.unlock();
        }
    }

    private void flush() {
        while (true) {
            List<Operation> batch;
            CompletableFuture<List<Long>> reply;
            lock.lock();
            try {
                if (backlog.isEmpty() || underWay == MAX_BATCHES_UNDER_WAY) {
                    return;
                }
                batch = takeBatch();
                // First, since a reply that is there at once can lead to another flush on this thread.
                underWay++;
                reply = script.batch(batch);
            } finally {
                lock.unlock();
            }
            reply.whenComplete((answers, failure) -> complete(batch, answers, failure));
        }
    }

    private void complete(List<Operation> batch, List<Long> answers, @Nullable Throwable failure) {
        lock.lock();
        try {
            underWay--;
            if (failure != null) {
                batch.addAll(backlog);
                backlog.clear();
            }
        } finally {
            lock.unlock();
        }
        if (failure != null) {
            batch.forEach(operation -> operation.answer.completeExceptionally(failure));
            return;
        }
        for (int i = 0; i < batch.size(); i++) {
            batch.get(i).answer.complete(answers.get(i));
        }
        flush();
    }

    private List<Operation> takeBatch() {
        List<Operation> taken = new ArrayList<>();
        int permits = 0;
        while (taken.size() < MAX_BATCH && permits < MAX_PERMITS_IN_A_BATCH && !backlog.isEmpty()) {
            Operation next = backlog.remove();
            permits += next.permits;
            taken.add(next);
        }
        return taken;
    }
}
