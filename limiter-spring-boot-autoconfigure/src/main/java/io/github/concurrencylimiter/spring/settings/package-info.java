/** Reads and checks the settings. They are API; these types are not, and may change in any release. */
@NullMarked
package io.github.concurrencylimiter.spring.settings;

import org.jspecify.annotations.NullMarked;
