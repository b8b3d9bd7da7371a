package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.Priority;
import org.jspecify.annotations.Nullable;

/**
 * What one call asks of the gate. A view of a limiter is these options and nothing more.
 *
 * @param hasOwnPriority whether the priority was given to this call, and is not the default or its context's
 * @param weight how many permits it takes
 * @param maxWaitNanos its own bound on waiting; the queue's timeout applies too
 * @param origin what it is called among the holders
 */
public record CallOptions(
        @Nullable Key key,
        Priority priority,
        boolean hasOwnPriority,
        int weight,
        long maxWaitNanos,
        @Nullable String origin) {

    public static final CallOptions NONE = new CallOptions(null, Priority.NORMAL, false, 1, Long.MAX_VALUE, null);

    public CallOptions withKey(@Nullable Key key) {
        return new CallOptions(key, priority, hasOwnPriority, weight, maxWaitNanos, origin);
    }

    public CallOptions withPriority(Priority priority) {
        return new CallOptions(key, priority, true, weight, maxWaitNanos, origin);
    }

    public CallOptions inheriting(Priority priority) {
        return new CallOptions(key, priority, false, weight, maxWaitNanos, origin);
    }

    public CallOptions withWeight(int weight) {
        return new CallOptions(key, priority, hasOwnPriority, weight, maxWaitNanos, origin);
    }

    public CallOptions withMaxWaitNanos(long maxWaitNanos) {
        return new CallOptions(key, priority, hasOwnPriority, weight, maxWaitNanos, origin);
    }

    public CallOptions withOrigin(String origin) {
        return new CallOptions(key, priority, hasOwnPriority, weight, maxWaitNanos, origin);
    }

    /** Faster than testing {@link #key()}, which HotSpot will not inline until some call has loaded the class of keys. */
    public boolean hasKey() {
        return key != null;
    }

    /** Whether the gate decides such a call as it would one with no options. */
    boolean isOrdinary() {
        return key == null && priority == Priority.NORMAL && weight == 1 && maxWaitNanos > 0;
    }
}
