/** The configured executors, as beans for {@code @Async}. Not API: anything here may change in any release. */
@NullMarked
package io.github.concurrencylimiter.spring.executors;

import org.jspecify.annotations.NullMarked;
