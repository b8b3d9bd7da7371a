/** Overloads the last of three services that call one another over HTTP. */
@NullMarked
package io.github.concurrencylimiter.benchmarks.chain;

import org.jspecify.annotations.NullMarked;
