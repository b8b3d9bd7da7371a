package io.github.concurrencylimiter.redis;

import io.github.concurrencylimiter.redis.Layout.Pool;
import org.jspecify.annotations.Nullable;

/** One claim, from when it is sent until Redis is known not to have it. */
final class Lease {

    enum State {
        CLAIMING,
        HELD,
        RELEASING,
        RELEASE_FAILED
    }

    final String id;
    final @Nullable Pool share;
    final boolean keyOnly;

    volatile State state = State.CLAIMING;
    volatile long endedAt;

    Lease(String id, @Nullable Pool share, boolean keyOnly) {
        this.id = id;
        this.share = share;
        this.keyOnly = keyOnly;
    }
}
