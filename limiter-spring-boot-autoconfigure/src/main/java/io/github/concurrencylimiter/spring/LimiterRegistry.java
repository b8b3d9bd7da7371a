package io.github.concurrencylimiter.spring;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import java.util.Collection;

/**
 * The application's limiters: those under {@code concurrency-limiter.instances}, and every singleton {@link
 * ConcurrencyLimiter} bean, by its {@linkplain ConcurrencyLimiter#name() own name}. Inject it to limit code that an
 * annotation does not fit.
 *
 * <p>Thread-safe. Not for implementing: methods may be added.
 */
public interface LimiterRegistry {

    /**
     * The limiter of this name. Letter case, {@code -} and {@code _} do not tell names apart.
     *
     * @throws IllegalArgumentException if there is none
     */
    ConcurrencyLimiter get(String name);

    /** Every limiter, in order of name. The collection cannot be changed. Executors are not in it. */
    Collection<ConcurrencyLimiter> all();
}
