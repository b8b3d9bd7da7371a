/** The permit of a Reactor subscription, for methods, routes and clients alike. Not API. */
@NullMarked
package io.github.concurrencylimiter.spring.reactive;

import org.jspecify.annotations.NullMarked;
