package io.github.concurrencylimiter.redis;

import java.time.Duration;

/** The checked settings of one {@link RedisPermits}, its id in Redis, and the times that follow from them. */
record Options(Duration lease, Duration timeout, String keyPrefix, boolean allowEviction, String jvmId) {

    long renewalNanos() {
        return lease.toNanos() / 3;
    }

    /** How long commands must keep failing before calls stop trying, and the connection is given up. */
    long graceNanos() {
        return Math.max(Duration.ofSeconds(1).toNanos(), timeout.toNanos());
    }
}
