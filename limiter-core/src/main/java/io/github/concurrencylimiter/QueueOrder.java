package io.github.concurrencylimiter;

/**
 * Which waiter gets the next permit. The order applies within one {@link Priority}, among waiters whose key has
 * room. More may be added.
 */
public enum QueueOrder {

    /** Strictly in order of arrival. Not even {@link Limiter#tryAcquire()} overtakes. */
    FAIR,

    /**
     * No order is promised: a newcomer may take a free permit while a waiter wakes up, which raises throughput. It allows
     * no priorities. Only a call with no key, on a limit that is neither adaptive nor in a permit store, ever overtakes.
     * For all others this is the same as {@link #FAIR}.
     */
    UNFAIR,

    /**
     * The newest waiter goes next, and in a full queue a newcomer replaces the oldest, which is {@link
     * Rejection.Reason#EVICTED}. Under overload this spends capacity on callers who are still listening. A waiter with a
     * weight above 1 that a newcomer has passed on a free permit keeps its turn and its place from then on.
     */
    NEWEST_FIRST,

    /**
     * The keys that have waiters take turns, each in its order of arrival. Calls with no key count as one key. In a full
     * queue a newcomer replaces the newest waiter of the key with the most, if that key has at least two more than its
     * own. It needs no share per key.
     */
    ROUND_ROBIN
}
