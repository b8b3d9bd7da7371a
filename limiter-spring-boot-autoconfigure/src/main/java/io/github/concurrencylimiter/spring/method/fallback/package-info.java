/** Finds, checks and calls the method that answers a rejected call. Not API. */
@NullMarked
package io.github.concurrencylimiter.spring.method.fallback;

import org.jspecify.annotations.NullMarked;
