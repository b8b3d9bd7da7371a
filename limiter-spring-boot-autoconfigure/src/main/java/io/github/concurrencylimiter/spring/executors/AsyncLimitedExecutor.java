package io.github.concurrencylimiter.spring.executors;

import io.github.concurrencylimiter.Holder;
import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.LimiterListener;
import io.github.concurrencylimiter.LimiterSettings;
import io.github.concurrencylimiter.LimiterStats;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.interceptor.AsyncExecutionInterceptor;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.TaskRejectedException;

/**
 * An executor that {@code @Async} uses as it is. Spring would wrap any other in an adapter, whose {@code
 * CompletableFuture} the executor could neither drop nor see cancelled.
 */
final class AsyncLimitedExecutor implements LimitedExecutor, AsyncTaskExecutor {

    private final LimitedExecutor executor;

    AsyncLimitedExecutor(LimitedExecutor executor) {
        this.executor = executor;
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> task) {
        CompletableTask<T> completable = new CompletableTask<>(task);
        try {
            executor.execute(completable);
        } catch (RejectedExecutionException rejected) {
            throw asItsSubmitterExpects(rejected, task);
        }
        return completable;
    }

    @Override
    public CompletableFuture<Void> submitCompletable(Runnable task) {
        return submitCompletable(Executors.<Void>callable(task, null));
    }

    @Override
    public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
        try {
            return executor.submit(task);
        } catch (RejectedExecutionException rejected) {
            throw asItsSubmitterExpects(rejected, task);
        }
    }

    /** The caller of an {@code @Async} method catches Spring's exception, and one who holds this executor catches ours. */
    private static RejectedExecutionException asItsSubmitterExpects(
            RejectedExecutionException rejected, Callable<?> task) {
        return task.getClass().getNestHost() == AsyncExecutionInterceptor.class
                ? new TaskRejectedException(String.valueOf(rejected.getMessage()), rejected)
                : rejected;
    }

    @Override
    public void execute(Runnable task) {
        executor.execute(task);
    }

    @Override
    public Future<?> submit(Runnable task) {
        return executor.submit(task);
    }

    @Override
    public <T extends @Nullable Object> Future<T> submit(Runnable task, T result) {
        return executor.submit(task, result);
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
            throws InterruptedException {
        return executor.invokeAll(tasks);
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit) throws InterruptedException {
        return executor.invokeAll(tasks, timeout, unit);
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
            throws InterruptedException, ExecutionException {
        return executor.invokeAny(tasks);
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return executor.invokeAny(tasks, timeout, unit);
    }

    @Override
    public void shutdown() {
        executor.shutdown();
    }

    @Override
    public List<Runnable> shutdownNow() {
        return executor.shutdownNow();
    }

    /** Replaces the method of JDK 19 and later, which at a limit of 0 would wait for ever for the queued tasks. */
    @SuppressWarnings("MissingOverride") // There is none on JDK 17.
    public void close() throws Exception {
        if (executor instanceof AutoCloseable closeable) {
            closeable.close();
        } else {
            executor.shutdown();
        }
    }

    @Override
    public boolean isShutdown() {
        return executor.isShutdown();
    }

    @Override
    public boolean isTerminated() {
        return executor.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return executor.awaitTermination(timeout, unit);
    }

    @Override
    public String name() {
        return executor.name();
    }

    @Override
    public LimiterStats stats() {
        return executor.stats();
    }

    @Override
    public List<Holder> holders() {
        return executor.holders();
    }

    @Override
    public LimiterSettings settings() {
        return executor.settings();
    }

    @Override
    public LimiterSettings update(UnaryOperator<LimiterSettings> change) {
        return executor.update(change);
    }

    @Override
    public void addListener(LimiterListener listener) {
        executor.addListener(listener);
    }

    @Override
    public void removeListener(LimiterListener listener) {
        executor.removeListener(listener);
    }

    @Override
    public String toString() {
        return executor.toString();
    }
}
