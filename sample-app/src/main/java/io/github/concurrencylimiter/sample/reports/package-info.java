/** A share per tenant, with rejections left to become 429 and 503. */
@NullMarked
package io.github.concurrencylimiter.sample.reports;

import org.jspecify.annotations.NullMarked;
