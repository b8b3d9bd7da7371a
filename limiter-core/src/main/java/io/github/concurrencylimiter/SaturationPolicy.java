package io.github.concurrencylimiter;

/**
 * What a {@code LimitedExecutor} does with a task when every worker is busy and the queue is full. More may be added.
 *
 * <p>A dropped task is counted as rejected and its {@link java.util.concurrent.Future} is cancelled, so that nobody
 * waits for it forever. The future of a task from {@code CompletableFuture.supplyAsync} and its kin, or from an {@code
 * ExecutorCompletionService}, is out of an executor's reach, so where such a task would be dropped, the submission
 * throws instead.
 */
public enum SaturationPolicy {

    /** Throws {@code CallRejectedException} to the submitter. */
    ABORT,

    /** Drops the new task. */
    DISCARD,

    /** Drops the task that has waited longest, and queues the new one. With no queue it drops the new one. */
    DISCARD_OLDEST,

    /** Runs the task on the submitting thread, outside the limit, which slows the producer. It counts as rejected. */
    CALLER_RUNS,

    /**
     * Makes the submitter wait for room, in order of arrival. An interrupt or the block timeout ends the wait with a
     * {@code CallRejectedException}. One of the executor's own workers gets that at once, as it could be waiting for
     * itself.
     */
    BLOCK
}
