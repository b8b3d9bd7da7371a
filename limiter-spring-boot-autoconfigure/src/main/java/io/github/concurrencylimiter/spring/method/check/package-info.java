/** Finds, at start-up, a limit on a method that would not hold. Not API. */
@NullMarked
package io.github.concurrencylimiter.spring.method.check;

import org.jspecify.annotations.NullMarked;
