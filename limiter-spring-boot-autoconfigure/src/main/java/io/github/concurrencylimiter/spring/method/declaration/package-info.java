/** Which limit a user asked for on which method, as written. Not API. */
@NullMarked
package io.github.concurrencylimiter.spring.method.declaration;

import org.jspecify.annotations.NullMarked;
