/** What limiters do under overload: a simulation in virtual time, and its confirmation over HTTP. */
@NullMarked
package io.github.concurrencylimiter.benchmarks.overload;

import org.jspecify.annotations.NullMarked;
