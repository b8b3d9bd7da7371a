package io.github.concurrencylimiter;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The calls on one gate, under one key or none. */
sealed class GateCalls implements Limiter permits GateLimiter {

    final Gate gate;
    private final BlockingCalls blocking;
    private final AsyncCalls async;
    private final @Nullable Key key;

    GateCalls(Gate gate, Executor resumeOn) {
        this(gate, new BlockingCalls(gate), new AsyncCalls(gate, resumeOn), null);
    }

    private GateCalls(Gate gate, BlockingCalls blocking, AsyncCalls async, @Nullable Key key) {
        this.gate = gate;
        this.blocking = blocking;
        this.async = async;
        this.key = key;
    }

    final Limiter under(Key key) {
        return new GateCalls(gate, blocking, async, key);
    }

    @Override
    public final <T extends @Nullable Object, X extends Throwable> T call(Task<? extends T, X> task) throws X {
        return call(task, rejection -> {
            throw new CallRejectedException(rejection);
        });
    }

    @Override
    public final <T extends @Nullable Object, X extends Throwable> T call(
            Task<? extends T, X> task, Function<? super Rejection, ? extends T> fallback) throws X {
        return blocking.call(key, requireNonNull(task, "task"), requireNonNull(fallback, "fallback"));
    }

    @Override
    public final <X extends Throwable> void run(VoidTask<X> task) throws X {
        run(task, rejection -> {
            throw new CallRejectedException(rejection);
        });
    }

    @Override
    public final <X extends Throwable> void run(VoidTask<X> task, Consumer<? super Rejection> fallback) throws X {
        requireNonNull(task, "task");
        requireNonNull(fallback, "fallback");
        blocking.<Boolean, X>call(
                key,
                () -> {
                    task.run();
                    return true;
                },
                rejection -> {
                    fallback.accept(rejection);
                    return false;
                });
    }

    @Override
    public final <T extends @Nullable Object> CompletableFuture<T> callAsync(
            Supplier<? extends CompletionStage<? extends T>> task) {
        return callAsync(task, rejection -> CompletableFuture.failedFuture(new CallRejectedException(rejection)));
    }

    @Override
    public final <T extends @Nullable Object> CompletableFuture<T> callAsync(
            Supplier<? extends CompletionStage<? extends T>> task,
            Function<? super Rejection, ? extends CompletionStage<? extends T>> fallback) {
        if (task == null || fallback == null) {
            return CompletableFuture.failedFuture(new NullPointerException(task == null ? "task" : "fallback"));
        }
        return async.submit(key, new AsyncCall.OfTask<T>(task, fallback));
    }

    @Override
    public final Permit acquire() {
        return blocking.acquire(key);
    }

    @Override
    public final Optional<Permit> tryAcquire() {
        return blocking.tryAcquire(key);
    }

    @Override
    public final CompletableFuture<Permit> acquireAsync() {
        return async.submit(key, AsyncCall.ACQUIRE);
    }

    @Override
    public final String toString() {
        return "Limiter '" + gate.name() + "': " + gate.stats();
    }
}
