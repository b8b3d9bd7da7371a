package io.github.concurrencylimiter.internal.gate;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What one key may have of a limiter, besides the usual share, which is among the {@link Settings}.
 *
 * @param queueSize how many calls may wait beyond the share; null for the default
 * @param ofKey the user's function that gives a key a share of its own; null if all keys have the same
 */
public record KeyShare(
        @Nullable Integer queueSize, @Nullable Function<Object, @Nullable Integer> ofKey) {

    public static final KeyShare UNLIMITED = new KeyShare(null, null);

    /** Stands for the usual share, which is read under the lock so that no call brings back an old one. */
    static final int USUAL = -1;

    boolean isSameForAllKeys() {
        return ofKey == null;
    }

    /** The key's own share, or {@link #USUAL}. It runs the user's code, so never under the lock. */
    int of(Key key, String limiterName) {
        Integer own = ofKey == null ? null : ofKey.apply(key.asGiven());
        if (own != null && own < 0) {
            throw new IllegalArgumentException(
                    "Limiter '" + limiterName + "': keyShare must give at least 0, but gave " + own);
        }
        return own == null ? USUAL : own;
    }

    int queueSizeOfKey(int share, int limiterQueueSize) {
        return queueSize != null ? queueSize : Math.min(share, limiterQueueSize);
    }
}
