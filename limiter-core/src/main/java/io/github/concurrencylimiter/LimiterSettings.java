package io.github.concurrencylimiter;

import java.time.Duration;
import java.util.OptionalInt;

/**
 * The settings of a limiter or an executor. Immutable, and always valid: a {@code with} method throws {@link
 * IllegalArgumentException} for a value that the builder would refuse too. {@link LimiterControl#update} applies them.
 *
 * <p>Not for implementing: methods may be added.
 */
public interface LimiterSettings {

    /** How many calls may run at once, or the ceiling of an adaptive limit. */
    int maxConcurrent();

    /** How many calls of one key may run at once, if there is a share per key. */
    OptionalInt maxConcurrentPerKey();

    /** How many calls may wait. */
    int queueSize();

    /** How long a call may wait. On an executor it is {@code Long.MAX_VALUE} nanoseconds, which stands for none. */
    Duration queueTimeout();

    /** Whether every call is admitted, and those beyond the limits are only counted. */
    boolean observeOnly();

    /** Whether calls that are admitted now are listed as holders. */
    boolean trackHolders();

    /** Whether {@link Limiter#forKey} can be used: there is a share per key, or keys take turns. */
    boolean takesKeys();

    /** Whether {@link Limiter#withPriority} can be used with any priority. */
    boolean takesPriorities();

    /** Whether the limit is in a permit store, and so holds across JVMs. */
    boolean isShared();

    /** These settings as a builder with a permit store would give them, to check them before there is a store. */
    LimiterSettings asShared();

    /** With another limit, which must be at least an adaptive limit's floor, and either 0 or above the reserves. */
    LimiterSettings withMaxConcurrent(int maxConcurrent);

    /** With another share per key, of at least 1. Only where there is one already. */
    LimiterSettings withMaxConcurrentPerKey(int maxConcurrentPerKey);

    /** With another size of queue. */
    LimiterSettings withQueueSize(int queueSize);

    /** With another longest wait. Not on an executor. */
    LimiterSettings withQueueTimeout(Duration queueTimeout);

    /** With {@linkplain ConcurrencyLimiter.Builder#observeOnly observe-only} on or off. Not on an executor. */
    LimiterSettings withObserveOnly(boolean observeOnly);

    /** With the tracking of holders on or off. */
    LimiterSettings withTrackHolders(boolean trackHolders);
}
