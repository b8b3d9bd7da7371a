/** The limiters and executors of the application: building, finding and changing them. Not API. */
@NullMarked
package io.github.concurrencylimiter.spring.registry;

import org.jspecify.annotations.NullMarked;
