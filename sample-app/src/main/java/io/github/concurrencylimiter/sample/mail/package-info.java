/** An {@code @Async} method on a limited executor. */
@NullMarked
package io.github.concurrencylimiter.sample.mail;

import org.jspecify.annotations.NullMarked;
