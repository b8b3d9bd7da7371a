/** What a Spring application uses: the annotation and the registry. The packages under this one hold the machinery. */
@NullMarked
package io.github.concurrencylimiter.spring;

import org.jspecify.annotations.NullMarked;
