/** What a limited call adds to a Kotlin coroutine's context. Not API. */
@NullMarked
package io.github.concurrencylimiter.spring.method.coroutine;

import org.jspecify.annotations.NullMarked;
