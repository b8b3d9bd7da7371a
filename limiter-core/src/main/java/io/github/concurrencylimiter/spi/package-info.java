/** The seam through which a limit is shared between JVMs. */
@NullMarked
package io.github.concurrencylimiter.spi;

import org.jspecify.annotations.NullMarked;
