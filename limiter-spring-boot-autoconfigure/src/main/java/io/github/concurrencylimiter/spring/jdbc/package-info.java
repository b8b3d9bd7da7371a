/** Limits on the connections of a data source. Not API: anything here may change in any release. */
@NullMarked
package io.github.concurrencylimiter.spring.jdbc;

import org.jspecify.annotations.NullMarked;
