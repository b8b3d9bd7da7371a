/**
 * Limits how many calls run at once. Start at {@link io.github.concurrencylimiter.ConcurrencyLimiter#builder}.
 */
@NullMarked
package io.github.concurrencylimiter;

import org.jspecify.annotations.NullMarked;
