/** Lets Micrometer's context-propagation carry the call context to other threads. */
@NullMarked
package io.github.concurrencylimiter.spring.propagation;

import org.jspecify.annotations.NullMarked;
