/** Routes and refusals on WebFlux. Not API. */
@NullMarked
package io.github.concurrencylimiter.spring.web.reactive;

import org.jspecify.annotations.NullMarked;
