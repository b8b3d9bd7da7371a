package io.github.concurrencylimiter;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/** Where a failure goes when it has no caller to be thrown at. */
final class Log {

    private static final Logger LOGGER = System.getLogger(ConcurrencyLimiter.class.getName());

    private Log() {}

    static void failure(String what, Throwable failure) {
        LOGGER.log(Level.WARNING, what, failure);
    }
}
