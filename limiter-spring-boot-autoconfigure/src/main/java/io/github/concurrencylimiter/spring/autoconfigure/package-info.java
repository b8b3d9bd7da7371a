/** Wires the other packages together. Nothing imports it. */
@NullMarked
package io.github.concurrencylimiter.spring.autoconfigure;

import org.jspecify.annotations.NullMarked;
