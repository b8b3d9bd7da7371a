/** What the other Spring packages share. Not API: anything here may change in any release. */
@NullMarked
package io.github.concurrencylimiter.spring.support;

import org.jspecify.annotations.NullMarked;
