/** The one way to parse, check and evaluate SpEL: for keys, weights and {@code key-share}. Not API. */
@NullMarked
package io.github.concurrencylimiter.spring.expression;

import org.jspecify.annotations.NullMarked;
