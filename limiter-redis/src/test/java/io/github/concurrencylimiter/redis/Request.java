package io.github.concurrencylimiter.redis;

import io.github.concurrencylimiter.spi.PermitStore;

/** For a test that asks a store itself. */
record Request(int limit, String key, int limitPerKey, boolean keyOnly, boolean mayWait)
        implements PermitStore.Request {}
