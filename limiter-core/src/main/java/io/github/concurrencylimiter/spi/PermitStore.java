package io.github.concurrencylimiter.spi;

import java.util.Locale;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The permits of one limiter, kept where several JVMs can share them.
 *
 * <p>The limiter keeps its own queue, order and counts. It asks the store only for a call that it would admit itself,
 * and never claims while it holds a lock. Up to 250 of the calls that wait ask at once. A grant goes to whichever call with the
 * request's key is next by then. After a refusal the limiter asks again when its {@link Listener} is told of room, or
 * when {@link #pollLater} says that it is time.
 *
 * <p>No method may block. A store that wraps another must pass on every one.
 */
public interface PermitStore {

    /** Connects the store to its limiter, once, before the first claim. */
    void connect(Listener limiter);

    /**
     * Asks for one call's permits, all or none. The stage must complete within a bounded time, and one that fails counts as {@link
     * Claim#unavailable()}.
     *
     * <p>Once a request that may wait is refused as {@code KEY_FULL}, the limiter asks no more under that key. The store
     * must tell {@link Listener#onShareFreed} when the key may have room, or when it can no longer find out.
     */
    CompletionStage<Claim> claim(Request request);

    /**
     * Runs the task once, on any thread, when it is time for the calls that wait to ask again, in case a hint was lost.
     * The limiter has at most one such task pending.
     */
    void pollLater(Runnable poll);

    /**
     * Tells a fair store that it need not keep this JVM's turn. It may be told when it keeps none.
     *
     * @param key the key under which no call waits any longer, or null if no call that waits could use a permit
     */
    void nobodyWaits(@Nullable String key);

    /**
     * Stores a limit for every JVM that is configured with the same number, in place of any earlier change. A change to
     * the configured number removes it. The stage must complete within a bounded time: after {@link
     * Listener#onLimitChanged}, or with a failure if nothing has changed.
     */
    CompletionStage<?> changeLimit(int configured, int limit);

    /**
     * Gives the limit that was stored in place of this JVM's configured one, as last heard, or else the configured one.
     * It is asked for every call, under the limiter's lock, so it must only read a field.
     */
    int limitInForce(int configured);

    /**
     * Gives the form in which the store tells this key from others. The limiter compares keys in that form too.
     *
     * @throws IllegalArgumentException if such a key cannot be shared between JVMs
     */
    String keyOf(Object key);

    /**
     * Gives the form in which two spellings of a limiter's name are equal: lower case, without {@code -}, {@code _} and
     * blanks at the ends. JVMs may spell a name differently, so a store should share a limit by this form.
     */
    static String canonicalName(String limiterName) {
        return limiterName.strip().toLowerCase(Locale.ROOT).replace("-", "").replace("_", "");
    }

    /** What a store may tell its limiter, on any thread. Nothing here blocks. Not for implementing: methods may be added. */
    interface Listener {

        /** A permit may have become free. */
        void onPermitFreed();

        /** A place in the share of this key, as {@link PermitStore#keyOf} gave it, may have become free. */
        void onShareFreed(String key);

        /**
         * All JVMs together hold this many permits, or -1 if that is no longer known. Told before the answer to a claim,
         * it also lets as many waiters ask as there are free permits.
         */
        void onCounted(int running);

        /** {@link PermitStore#limitInForce} may give another answer now. */
        void onLimitChanged();

        /** The store will grant nothing more, so every call that waits is rejected as {@code UNAVAILABLE}. */
        void onClosed();
    }

    /** What one call needs. Not for implementing: methods may be added. */
    interface Request {

        /** How many permits the call takes, of the limit and of its key's share: from 1 to 1,000. */
        int permits();

        /** The most permits that all JVMs together may hold with this call's. Reserves have been taken off. */
        int limit();

        /** The reserves that were taken off. A fair store must not hold those back for this call while it waits. */
        int withheld();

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
