/** Measurements of the limiter beside its peers. */
@NullMarked
package io.github.concurrencylimiter.benchmarks;

import org.jspecify.annotations.NullMarked;
