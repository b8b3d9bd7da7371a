package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Keeps the permit of a blocking method that is declared to return {@code Future} or {@code Object}, until the future that
 * it turns out to return is done. The permit is back before the caller sees that.
 */
final class UnfinishedFutures {

    private static final long LONGEST_POLL_MILLIS = 64;

    private UnfinishedFutures() {}

    /** What to return in place of the result. To be called inside the method's call. */
    static Future<?> hold(Future<?> result, Limiter limiter, Class<?> declared) {
        if (isDone(result)) {
            return result;
        }
        CallScope.Entry permit = CallScope.current().retain(limiter);
        if (result instanceof CompletableFuture<?> future) {
            CompletableFuture<?> relayed = relay(future, permit);
            // The caller of a generic method may cast the result to the subclass that it expects.
            return result.getClass() == CompletableFuture.class || declared == Future.class ? relayed : result;
        }
        poll(result, permit, 1);
        return declared == Future.class ? new Releasing<>(result, permit) : result;
    }

    /** A minimal stage refuses every question but those of a stage. */
    private static boolean isDone(Future<?> result) {
        return (result instanceof CompletableFuture<?> stage ? stage.toCompletableFuture() : result).isDone();
    }

    /** Cancelling the relay leaves the future alone, since that would not stop the work behind it. */
    @SuppressWarnings("FutureReturnValueIgnored") // The handler reports to the relay.
    private static <T> CompletableFuture<T> relay(CompletableFuture<T> future, CallScope.Entry permit) {
        CompletableFuture<T> relayed = new CompletableFuture<>();
        future.handle((value, failure) -> {
            permit.close();
            return failure == null ? relayed.complete(value) : relayed.completeExceptionally(failure);
        });
        return relayed;
    }

    /** A plain future tells nobody that it is done, and its caller may never ask. */
    private static void poll(Future<?> future, CallScope.Entry permit, long millis) {
        if (future.isDone()) {
            permit.close();
        } else {
            CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(() -> poll(future, permit, Math.min(2 * millis, LONGEST_POLL_MILLIS)));
        }
    }

    /** Does not leave it to the next poll, so that a caller who has the result can make its next call. */
    private record Releasing<T>(Future<T> future, CallScope.Entry permit) implements Future<T> {

        @Override
        public T get() throws InterruptedException, ExecutionException {
            try {
                return future.get();
            } finally {
                isDone();
            }
        }

        @Override
        public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
            try {
                return future.get(timeout, unit);
            } finally {
                isDone();
            }
        }

        @Override
        public boolean isDone() {
            boolean done = future.isDone();
            if (done) {
                permit.close();
            }
            return done;
        }

        @Override
        public boolean cancel(boolean interrupt) {
            return future.cancel(interrupt);
        }

        @Override
        public boolean isCancelled() {
            return future.isCancelled();
        }
    }
}
