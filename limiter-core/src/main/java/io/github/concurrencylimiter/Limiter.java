package io.github.concurrencylimiter;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The ways to make a limited call: on a whole {@link ConcurrencyLimiter}, or on a view of one.
 *
 * <p>A view gives its calls options, such as a key or a priority. It is immutable, and can be kept and shared. Views
 * combine in any order, and the later of two of one kind wins.
 *
 * <p>A fallback runs only when this limiter rejects this call: never for the task's own exception, and never for a
 * rejection from further inside the task. It holds no permit and no place in the queue.
 *
 * <p>Every call inherits the priority, tenant and deadline of its {@link CallContext}, where it has none of its own.
 *
 * <p>A {@code call}, {@code run} or {@code callAsync} that is made inside another on the same limiter borrows the outer
 * permit, and is not counted. A permit is lent to one call at a time, and comes back when both have ended. Another inner
 * call takes a permit of its own or the loan, whichever comes first. A heavier borrower takes the difference at once or is
 * rejected, and so does a {@code call} or {@code run} with another key's share. Any other borrower queues for its share.
 * A {@link Permit} borrows only {@link #within} a scope.
 *
 * <p>An interrupt matters only to a call that has to wait. That call is rejected as {@link
 * Rejection.Reason#INTERRUPTED}, and the thread's flag stays set.
 *
 * <p>Thread-safe. Not for implementing: methods may be added.
 */
public interface Limiter {

    /**
     * A view whose calls have this key. They count against its share, and take turns with other keys under {@link
     * QueueOrder#ROUND_ROBIN}. Keys compare by {@code equals}, and are remembered only while they have calls running or
     * waiting.
     *
     * @throws IllegalArgumentException if the key is null, or is of a kind that the permit store cannot share
     * @throws IllegalStateException if the limiter has neither a share per key nor that queue order
     */
    Limiter forKey(Object key);

    /**
     * A view whose calls have this priority. Waiters are served by priority. In a full queue, a newcomer takes the place
     * of a waiter with a lower one. A running call is never disturbed. The calls that its task makes inherit the priority.
     *
     * @throws IllegalStateException if the queue order is {@link QueueOrder#UNFAIR} and the priority is not {@code NORMAL}
     */
    Limiter withPriority(Priority priority);

    /**
     * A view whose calls each take this many permits, all at once or none. A weight above what the call could ever have
     * counts as all that it could have. A waiter that is next, but does not fit yet, holds back those behind it.
     *
     * @throws IllegalArgumentException if it is below 1
     */
    Limiter withWeight(int weight);

    /** A view whose calls wait at most this long, or the queue's timeout if that is shorter. Zero or less never waits. */
    Limiter withMaxWait(Duration maxWait);

    /**
     * A view whose calls have this name among the {@linkplain ConcurrencyLimiter#holders holders} and in warnings. Only
     * its first 200 characters are kept.
     */
    Limiter withOrigin(String origin);

    /**
     * A view whose calls inherit from this scope, and not from their thread's. Its permits may be borrowed ones too. With
     * {@link CallScope#empty()}, a call inherits and borrows nothing.
     */
    Limiter within(CallScope scope);

    /** Whether this thread is inside a call of this limiter, whose permit a nested one may borrow. */
    boolean isHeldByCurrentThread();

    /**
     * Runs the task on this thread once it is admitted, and returns its result.
     *
     * @throws CallRejectedException if the call is rejected
     * @throws X whatever the task throws, unwrapped
     */
    <T extends @Nullable Object, X extends Throwable> T call(Task<? extends T, X> task) throws X;

    /**
     * Runs the task on this thread once it is admitted, or the fallback if it is rejected, and returns the result.
     *
     * @throws X whatever the task throws, unwrapped
     */
    <T extends @Nullable Object, X extends Throwable> T call(
            Task<? extends T, X> task, Function<? super Rejection, ? extends T> fallback) throws X;

    /**
     * Runs the task on this thread once it is admitted.
     *
     * @throws CallRejectedException if the call is rejected
     * @throws X whatever the task throws, unwrapped
     */
    <X extends Throwable> void run(VoidTask<X> task) throws X;

    /**
     * Runs the task on this thread once it is admitted, or the fallback if it is rejected.
     *
     * @throws X whatever the task throws, unwrapped
     */
    <X extends Throwable> void run(VoidTask<X> task, Consumer<? super Rejection> fallback) throws X;

    /**
     * Starts the task once it is admitted, and holds the permit until the task's stage completes. Never blocks and never
     * throws: a rejection fails the future with a {@link CallRejectedException}.
     *
     * <p>A call that is decided at once goes on in this thread. One that had to wait goes on in the {@linkplain
     * ConcurrencyLimiter.Builder#resumeOn resume executor}. The permit is back before the future completes.
     *
     * <p>Completing or cancelling the future while the call waits frees its place, and the task never starts. Once the
     * task has started, its stage is not cancelled, since that would not stop the work behind it.
     */
    <T extends @Nullable Object> CompletableFuture<T> callAsync(Supplier<? extends CompletionStage<? extends T>> task);

    /** As {@link #callAsync(Supplier)}, but a rejected call takes its result from the fallback's stage. */
    <T extends @Nullable Object> CompletableFuture<T> callAsync(
            Supplier<? extends CompletionStage<? extends T>> task,
            Function<? super Rejection, ? extends CompletionStage<? extends T>> fallback);

    /**
     * Takes a permit, waiting in the queue if need be. The caller must close it.
     *
     * @throws CallRejectedException if the call is rejected
     */
    Permit acquire();

    /** Takes a permit if that needs no waiting. The caller must close it. An empty result is counted as a rejection. */
    Optional<Permit> tryAcquire();

    /**
     * Takes a permit, waiting in the queue without a thread if need be. The caller must close it. A rejection fails the
     * future with a {@link CallRejectedException}. If the caller completes or cancels the future first, there is nothing
     * to close.
     */
    CompletableFuture<Permit> acquireAsync();

    /**
     * Work that gives a result.
     *
     * @param <T> the result
     * @param <X> what it throws
     */
    @FunctionalInterface
    interface Task<T extends @Nullable Object, X extends Throwable> {
        /** Does the work. */
        T call() throws X;
    }

    /**
     * Work that gives no result.
     *
     * @param <X> what it throws
     */
    @FunctionalInterface
    interface VoidTask<X extends Throwable> {
        /** Does the work. */
        void run() throws X;
    }
}
