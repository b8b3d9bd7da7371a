package io.github.concurrencylimiter.testing;

import static io.github.concurrencylimiter.testing.Leaks.eventually;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

/** One blocking call on a thread of its own. */
public record Caller<T>(Thread thread, CompletableFuture<T> result) {

    public static <T> Caller<T> start(Callable<T> call) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Thread thread = new Thread(() -> {
            try {
                result.complete(call.call());
            } catch (Throwable failure) {
                result.completeExceptionally(failure);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return new Caller<>(thread, result);
    }

    /** Returns once the call has its place in the queue, so that the next one arrives after it. */
    public static <T> Caller<T> queued(ConcurrencyLimiter limiter, Callable<T> call) {
        long before = placesGiven(limiter);
        Caller<T> caller = start(call);
        eventually().until(() -> placesGiven(limiter) > before);
        return caller;
    }

    private static long placesGiven(ConcurrencyLimiter limiter) {
        LimiterStats stats = limiter.stats();
        return stats.waiting() + stats.rejected(Reason.EVICTED) + stats.rejected(Reason.TIMEOUT);
    }

    public T get() {
        return Outcomes.resultOf(result);
    }

    public Rejection rejection() {
        return Outcomes.rejectionOf(result);
    }
}
