/** Limits for an HTTP client that the setting {@code concurrency-limiter.clients} does not reach. */
@NullMarked
package io.github.concurrencylimiter.spring.client;

import org.jspecify.annotations.NullMarked;
