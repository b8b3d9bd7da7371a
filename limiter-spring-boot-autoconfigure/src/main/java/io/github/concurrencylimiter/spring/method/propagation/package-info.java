/** Carries a caller's thread-local state to the thread on which its call goes on after a wait. Not API. */
@NullMarked
package io.github.concurrencylimiter.spring.method.propagation;

import org.jspecify.annotations.NullMarked;
