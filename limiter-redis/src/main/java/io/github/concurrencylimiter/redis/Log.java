package io.github.concurrencylimiter.redis;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;

/** The module's one logger. It is never given a URL or a call's key. */
final class Log {

    private static final Logger LOGGER = System.getLogger(RedisPermits.class.getName());
    private static final int MAX_CAUSES = 4;

    private Log() {}

    static void info(String message) {
        LOGGER.log(Level.INFO, message);
    }

    static void warn(String message) {
        LOGGER.log(Level.WARNING, message);
    }

    /** The messages of a failure and its causes, on one line. A stack trace from an event loop would add nothing. */
    static String describe(Throwable failure) {
        List<String> messages = new ArrayList<>();
        for (Throwable cause = failure; cause != null && messages.size() < MAX_CAUSES; cause = cause.getCause()) {
            if (!(cause instanceof CompletionException)) {
                messages.add(cause.getMessage() == null ? cause.getClass().getName() : cause.getMessage());
            }
        }
        return String.join(": ", messages).replaceAll("\\p{Cc}", " ");
    }
}
