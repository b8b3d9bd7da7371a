/**
 * Limits the methods of beans. Not API: anything here may change in any release.
 *
 * <p>At start-up an advisor finds each {@code Declaration}, and {@code LimitedMethods} resolves it. A call then goes
 * from {@code LimiterInterceptor} to a {@code BlockingMethod}, {@code FutureMethod} or {@code PublisherMethod}, which
 * asks the limiter.
 */
@NullMarked
package io.github.concurrencylimiter.spring.method;

import org.jspecify.annotations.NullMarked;
