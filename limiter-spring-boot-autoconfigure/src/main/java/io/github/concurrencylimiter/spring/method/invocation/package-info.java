/** How a call waits, runs and holds its permit: one class for each kind of result. Not API. */
@NullMarked
package io.github.concurrencylimiter.spring.method.invocation;

import org.jspecify.annotations.NullMarked;
