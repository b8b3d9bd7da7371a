/** A bean that cannot be annotated, limited by a pointcut. */
@NullMarked
package io.github.concurrencylimiter.sample.shipping;

import org.jspecify.annotations.NullMarked;
