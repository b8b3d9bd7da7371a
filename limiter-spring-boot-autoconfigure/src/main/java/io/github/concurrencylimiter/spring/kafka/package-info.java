/** Keeps Kafka records whose listener meets a rejection. Not API: anything here may change in any release. */
@NullMarked
package io.github.concurrencylimiter.spring.kafka;

import org.jspecify.annotations.NullMarked;
