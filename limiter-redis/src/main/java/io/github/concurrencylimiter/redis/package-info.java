/** One limit shared by many JVMs, kept in Redis. Start at {@link io.github.concurrencylimiter.redis.RedisPermits}. */
@NullMarked
package io.github.concurrencylimiter.redis;

import org.jspecify.annotations.NullMarked;
