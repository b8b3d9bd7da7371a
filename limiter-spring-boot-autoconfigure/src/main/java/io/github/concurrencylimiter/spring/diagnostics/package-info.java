/** How a mistake is reported. Not API. */
@NullMarked
package io.github.concurrencylimiter.spring.diagnostics;

import org.jspecify.annotations.NullMarked;
