package io.github.concurrencylimiter;

import io.github.concurrencylimiter.spi.PermitStore;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What is fixed for the life of a gate.
 *
 * @param evictsOldest whether a newcomer to a full queue replaces its oldest waiter, whatever the order
 * @param clock the time of the adaptive limit's samples, in nanoseconds
 */
record GateSpec(
        String name,
        QueueOrder order,
        boolean evictsOldest,
        KeyShare keyShare,
        @Nullable AdaptiveLimit adaptive,
        @Nullable PermitStore store,
        LongSupplier clock,
        Timer timer) {

    /** A fixed, local gate without keys. */
    static GateSpec firstInFirstOut(String name, boolean evictsOldest) {
        return new GateSpec(
                name, QueueOrder.FAIR, evictsOldest, KeyShare.NONE, null, null, System::nanoTime, SharedThreads.TIMER);
    }
}
