/** An annotated method with a fallback. Start here. */
@NullMarked
package io.github.concurrencylimiter.sample.quotes;

import org.jspecify.annotations.NullMarked;
