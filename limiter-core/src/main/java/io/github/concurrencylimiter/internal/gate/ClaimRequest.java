package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.spi.PermitStore;
import org.jspecify.annotations.Nullable;

/**
 * One round trip to a store.
 *
 * @param asker the call that it was sent for
 * @param forNewcomer whether that call had no place in the queue then
 * @param shareHints its lane's count at that time
 */
record ClaimRequest(
        Waiter asker,
        boolean forNewcomer,
        int permits,
        int limit,
        int withheld,
        int limitPerKey,
        boolean mayWait,
        int shareHints)
        implements PermitStore.Request {

    @Override
    public @Nullable String key() {
        Key key = asker.options.key();
        return key == null ? null : (String) key.value();
    }

    @Override
    public boolean keyOnly() {
        return asker.keyOnly;
    }

    /** The part of the whole limit that it asks for. */
    int permitsOfLimit() {
        return keyOnly() ? 0 : permits;
    }
}
