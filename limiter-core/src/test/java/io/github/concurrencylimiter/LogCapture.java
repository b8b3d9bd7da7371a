package io.github.concurrencylimiter;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;

/** Takes what the limiters log off the console, for a test to look at. */
final class LogCapture implements AutoCloseable {

    private final Logger logger = Logger.getLogger(ConcurrencyLimiter.class.getName());
    private final List<String> lines = new CopyOnWriteArrayList<>();

    LogCapture() {
        logger.setFilter(entry -> !lines.add(entry.getMessage() + ": " + entry.getThrown()));
    }

    List<String> lines() {
        return lines;
    }

    @Override
    public void close() {
        logger.setFilter(null);
    }
}
