/** Limiters with cluster scope, on Redis. Not API: anything here may change in any release. */
@NullMarked
package io.github.concurrencylimiter.spring.redis;

import org.jspecify.annotations.NullMarked;
