/** A sample application. Each package shows one feature, and {@code application.yaml} holds its settings. */
@NullMarked
package io.github.concurrencylimiter.sample;

import org.jspecify.annotations.NullMarked;
