/** The Actuator endpoint. Its JSON is API; these types are not. */
@NullMarked
package io.github.concurrencylimiter.spring.endpoint;

import org.jspecify.annotations.NullMarked;
