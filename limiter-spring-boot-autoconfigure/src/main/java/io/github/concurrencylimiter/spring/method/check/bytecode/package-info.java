/** Reads from a bean's class files which methods its code calls. Not API. */
@NullMarked
package io.github.concurrencylimiter.spring.method.check.bytecode;

import org.jspecify.annotations.NullMarked;
