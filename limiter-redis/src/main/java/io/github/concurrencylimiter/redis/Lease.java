package io.github.concurrencylimiter.redis;

import io.github.concurrencylimiter.redis.Layout.Pool;
import io.github.concurrencylimiter.spi.PermitStore.Request;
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
    final int permits;
    final int limit;
    final int withheld;
    final int limitPerKey;

    volatile State state = State.CLAIMING;
    volatile long endedAt;

    Lease(String id, @Nullable Pool share, Request request) {
        this.id = id;
        this.share = share;
        this.keyOnly = request.keyOnly();
        this.permits = request.permits();
        this.limit = request.limit();
        this.withheld = request.withheld();
        this.limitPerKey = request.limitPerKey();
    }

    /** Redis has one entry for each permit, so that any release counts them right. permits.lua names them likewise. */
    String idOfPermit(int number) {
        return number == 1 ? id : id + ":" + number;
    }
}
