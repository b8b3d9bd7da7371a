package io.github.concurrencylimiter.spi;

import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The permits of one limiter, kept where several JVMs can share them.
 *
 * <p>The limiter keeps its own queue, order and counts. It asks the store only for a call that it would admit itself,
 * and never while it holds a lock. Of the calls that wait, one asks at a time; after a refusal it asks again on a hint,
 * and in any case within 100 ms.
 *
 * <p>Methods may be added, with defaults.
 */
public interface PermitStore {

    /**
     * Asks for a permit. This must not block, and the stage must complete within a bounded time. A stage that fails
     * counts as {@link Claim#unavailable()}.
     */
    CompletionStage<Claim> claim(Request request);

    /**
     * Connects the store to its limiter, once, before the first claim.
     *
     * @param hint to be run, on any thread, when a permit may have become free. It does not block.
     */
    void onPermitFreed(Runnable hint);

    /**
     * Tells a fair store that it need not keep this JVM's turn. It may be told when it keeps none. This must not block.
     *
     * @param key the key under which no call waits any longer, or null if no call that waits could use a permit
     */
    default void nobodyWaits(@Nullable String key) {}

    /**
     * Gives the form in which the store tells this key from others. The limiter compares keys in that form too.
     *
     * @throws IllegalArgumentException if such a key cannot be shared between JVMs
     */
    String keyOf(Object key);

    /** What one call needs. Not for implementing: methods may be added. */
    interface Request {

        /** The most permits that all JVMs together may hold. */
        int limit();

        /** The call's key as {@link PermitStore#keyOf} gave it, or null if it has none. */
        @Nullable
        String key();

        /** The most permits that all JVMs together may hold under one key. It has a meaning only with a key. */
        int limitPerKey();

        /** Whether the call is nested in one that holds a permit, and so needs only a place in its key's share. */
        boolean keyOnly();

        /** Whether the call may wait and ask again if it is refused, so that a fair store can keep its turn. */
        boolean mayWait();
    }
}
