/**
 * Limits the methods of beans. Not API: anything here may change in any release.
 *
 * <p>At start-up an advisor finds each {@code Declaration}, and {@code LimitedMethods} resolves it. A call then goes
 * from {@code LimiterInterceptor} to a class of {@code invocation}, such as {@code BlockingMethod}, which asks the limiter.
 */
@NullMarked
package io.github.concurrencylimiter.spring.method;

import org.jspecify.annotations.NullMarked;
