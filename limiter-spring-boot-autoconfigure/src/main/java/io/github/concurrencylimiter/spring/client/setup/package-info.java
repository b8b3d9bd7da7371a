/** Finds the HTTP clients of an application, and applies the setting {@code clients} to them. Not API. */
@NullMarked
package io.github.concurrencylimiter.spring.client.setup;

import org.jspecify.annotations.NullMarked;
