/** A route that is limited by the settings alone. */
@NullMarked
package io.github.concurrencylimiter.sample.search;

import org.jspecify.annotations.NullMarked;
