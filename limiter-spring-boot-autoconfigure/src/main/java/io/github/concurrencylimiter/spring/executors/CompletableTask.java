package io.github.concurrencylimiter.spring.executors;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * A task that is its own future. Unlike one from {@code supplyAsync}, the executor can cancel it when it drops it, and
 * sees when the caller does.
 */
final class CompletableTask<T extends @Nullable Object> extends CompletableFuture<T> implements Runnable {

    private volatile @Nullable Callable<T> work;

    CompletableTask(Callable<T> work) {
        this.work = work;
    }

    @Override
    public void run() {
        Callable<T> toRun = work;
        // Whoever keeps the result must not keep the call's arguments too.
        work = null;
        if (toRun == null || isDone()) {
            return;
        }
        try {
            complete(toRun.call());
        } catch (Throwable failure) {
            // Wrapped as on Spring's own executors, so that a dependent stage sees the same on both.
            completeExceptionally(failure instanceof CompletionException ? failure : new CompletionException(failure));
        }
    }
}
