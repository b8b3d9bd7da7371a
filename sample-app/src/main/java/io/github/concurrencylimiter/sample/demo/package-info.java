/** The bursts that the demo page fires. An application of your own needs none of this. */
@NullMarked
package io.github.concurrencylimiter.sample.demo;

import org.jspecify.annotations.NullMarked;
