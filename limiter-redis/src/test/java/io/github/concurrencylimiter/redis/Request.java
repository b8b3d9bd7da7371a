package io.github.concurrencylimiter.redis;

import io.github.concurrencylimiter.spi.PermitStore;

/** For a test that asks a store itself. */
record Request(int permits, int limit, int withheld, String key, int limitPerKey, boolean keyOnly, boolean mayWait)
        implements PermitStore.Request {

    Request(int limit, String key, int limitPerKey, boolean keyOnly, boolean mayWait) {
        this(1, limit, 0, key, limitPerKey, keyOnly, mayWait);
    }
}
