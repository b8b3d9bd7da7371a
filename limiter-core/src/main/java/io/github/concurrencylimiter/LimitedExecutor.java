package io.github.concurrencylimiter;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;

/**
 * An executor that runs at most N tasks at once, queues a bounded number, and treats the rest by its {@link
 * SaturationPolicy}.
 *
 * <pre>{@code
 * LimitedExecutor mail = LimitedExecutor.builder("mail")
 *         .maxConcurrent(10)
 *         .queueSize(100)
 *         .saturationPolicy(SaturationPolicy.CALLER_RUNS)
 *         .build();
 * }</pre>
 *
 * <p>No task is lost: each runs once, or is dropped and counted with its future cancelled, or its submitter gets an
 * exception. Queued tasks start in order of arrival and never time out. Cancelling a future from {@code submit} frees
 * its place in the queue at once, as does completing a task that is itself a {@code CompletableFuture}. A task's
 * exception or interrupt never reaches the next task; what a task given to {@code execute} throws goes to the thread's
 * uncaught exception handler.
 *
 * <p>After shutdown every policy throws {@link CallRejectedException}, also to submitters that were blocked.
 * On JDK 19 or later, {@code close} waits for the queued tasks; at a limit of 0 it drops them, as {@link #shutdownNow}
 * does.
 *
 * <p>Thread-safe. Not for implementing: methods may be added.
 */
public interface LimitedExecutor extends ExecutorService, LimiterControl {

    /**
     * Starts to describe an executor.
     *
     * @param name what messages, meters and its threads are called
     * @throws IllegalArgumentException if the name is blank or has control characters
     */
    static Builder builder(String name) {
        return new ExecutorBuilder(name);
    }

    /**
     * The settings and counts at this moment. A task is admitted when it is given a permit. One that is dropped, run by
     * its submitter or passed to the saturation handler is rejected. Blocked submitters do not count as waiting. The
     * queue timeout is {@code Long.MAX_VALUE} nanoseconds, which stands for none.
     */
    @Override
    LimiterStats stats();

    /**
     * Shuts down, interrupts the running tasks and empties the queue. The queued tasks count as rejected, and those that
     * are futures are cancelled.
     *
     * @return the queued tasks, oldest first: the very object given to {@code execute}, or the future that {@code
     *     submit} returned
     */
    @Override
    List<Runnable> shutdownNow();

    /**
     * The settings of an executor. A bad one throws {@link IllegalArgumentException}, which names the executor, the
     * setting and the value: at once, or from {@link #build()} when two settings do not fit together.
     *
     * <p>Not thread-safe. Not for implementing: methods may be added.
     */
    interface Builder {

        /** How many tasks may run at once. Required; 0 starts nothing until it is raised. */
        Builder maxConcurrent(int maxConcurrent);

        /** How many tasks may wait. The default is 0. Nothing is allocated ahead of need. */
        Builder queueSize(int queueSize);

        /** What to do with a task for which there is no room. The default is {@link SaturationPolicy#ABORT}. */
        Builder saturationPolicy(SaturationPolicy saturationPolicy);

        /**
         * Your own code in place of a policy. It is called on the submitting thread, outside any lock, and what it throws
         * reaches the submitter. The task is then its charge: if that is a {@link java.util.concurrent.Future}, as those
         * from {@code submit} are, the handler must run it, pass it on, cancel it or throw.
         */
        Builder saturationHandler(BiConsumer<Runnable, Rejection> saturationHandler);

        /**
         * How long a submitter may wait under {@link SaturationPolicy#BLOCK}, which it needs. The default is no bound;
         * zero never waits.
         */
        Builder blockTimeout(Duration blockTimeout);

        /**
         * Where the workers get their threads. It must run what it is given or throw, and is never shut down from here.
         * What it throws reaches the submitter. A task that was queued waits instead for one of the workers that there
         * are. If there is none, its future fails; with no future to tell, it runs on one of the executor's own threads.
         *
         * <p>A pool of exactly {@code maxConcurrent} threads is enough, even without a queue. A refusal that comes just
         * after a worker gave its thread back is retried, for at most half a second.
         *
         * <p>The default is the executor's own named threads, which start on demand and end after an idle second.
         */
        Builder runOn(Executor threads);

        /**
         * Wraps every task, for example to carry the submitter's logging context. It is called on the submitting thread.
         * A task wrapped before submission hides its future, which then hangs if the task is dropped; one wrapped here
         * does not. The saturation handler and {@code shutdownNow} get the tasks unwrapped.
         */
        Builder taskDecorator(UnaryOperator<Runnable> taskDecorator);

        /** Whether running tasks are listed as {@linkplain LimitedExecutor#holders holders}. The default is false. */
        Builder trackHolders(boolean trackHolders);

        /**
         * Logs one warning, with its thread's stack, for a task that has run this long and still runs: at most five a
         * minute. It turns {@link #trackHolders} on.
         */
        Builder warnIfHeldFor(Duration duration);

        /** Checks the settings as {@link #build()} does, and gives them without making an executor. */
        LimiterSettings settings();

        /** Makes a new executor with these settings. */
        LimitedExecutor build();
    }
}
