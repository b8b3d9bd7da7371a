/** One request to another service, from its wait for a permit to the end of its response. Not API. */
@NullMarked
package io.github.concurrencylimiter.spring.client.call;

import org.jspecify.annotations.NullMarked;
