package io.github.concurrencylimiter.internal.gate;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Who gives way when the queue is full and no waiter has a lower priority than the newcomer. Asked under the lock. */
@FunctionalInterface
public interface OverflowPolicy {

    /** The newcomer does. */
    OverflowPolicy REJECT = (queue, newcomer) -> null;

    /** The key with the most waiters does, unless that would only swap two keys' lengths. */
    OverflowPolicy EVICT_FROM_LONGEST_KEY = (queue, newcomer) -> {
        Waiter last = queue.servedLast(newcomer.priority());
        return last != null
                        && last.lane().waiting(last.priority())
                                >= newcomer.lane().waiting(last.priority()) + 2
                ? last
                : null;
    };

    /** Nobody does, because the callers themselves keep within the queue's size. */
    OverflowPolicy ALLOW = new OverflowPolicy() {
        @Override
        public boolean hasPlace(int waiting, int queueSize) {
            return true;
        }

        @Override
        public @Nullable Waiter toEvict(WaitQueue queue, Waiter newcomer) {
            return null;
        }
    };

    /** The oldest waiter does, if it is one that may be evicted. */
    static OverflowPolicy evictOldest(Predicate<Waiter> mayEvict) {
        return (queue, newcomer) -> {
            Waiter oldest = queue.oldest(newcomer.priority());
            return oldest != null && !oldest.keepsTurn && mayEvict.test(oldest) ? oldest : null;
        };
    }

    default boolean hasPlace(int waiting, int queueSize) {
        return waiting < queueSize;
    }

    /** The waiter whose place the newcomer takes, or null if the newcomer is rejected. */
    @Nullable
    Waiter toEvict(WaitQueue queue, Waiter newcomer);
}
