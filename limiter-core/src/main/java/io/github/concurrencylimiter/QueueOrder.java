package io.github.concurrencylimiter;

/** Which waiter gets the next permit. The order applies among waiters whose key has room. More may be added. */
public enum QueueOrder {

    /** Strictly in order of arrival. Not even {@link Limiter#tryAcquire()} overtakes. */
    FAIR,

    /** No order is promised: a newcomer may take a free permit while a waiter wakes up, which raises throughput. */
    UNFAIR,

    /**
     * The newest waiter goes next, and in a full queue a newcomer replaces the oldest, which is {@link
     * Rejection.Reason#EVICTED}. Under overload this spends capacity on callers who are still listening.
     */
    NEWEST_FIRST
}
