package io.github.concurrencylimiter.spring.endpoint;

import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.spring.support.CatalogEntry;
import io.github.concurrencylimiter.spring.support.SettingText;
import java.time.Duration;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.core.convert.TypeDescriptor;

/** New settings for a running limiter or executor. Null leaves a setting as it is. */
record Change(
        @Nullable Integer maxConcurrent,
        @Nullable Integer queueSize,
        @Nullable Duration queueTimeout) {

    static final String MAX_CONCURRENT = "maxConcurrent";
    static final String QUEUE_SIZE = "queueSize";
    static final String QUEUE_TIMEOUT = "queueTimeout";
    static final List<String> FIELDS = List.of(MAX_CONCURRENT, QUEUE_SIZE, QUEUE_TIMEOUT);

    private static final Log LOG = LogFactory.getLog(LimitersEndpoint.class);

    // Two changes at once would mix their settings, and log old values that never were.
    private static final Object ONE_AT_A_TIME = new Object();

    static Change parse(@Nullable String maxConcurrent, @Nullable String queueSize, @Nullable String queueTimeout) {
        if (maxConcurrent == null && queueSize == null && queueTimeout == null) {
            throw refusal("The request changes nothing. Send one or more of " + String.join(", ", FIELDS) + ".");
        }
        return new Change(
                parse(MAX_CONCURRENT, maxConcurrent, Integer.class, number -> number < 0),
                parse(QUEUE_SIZE, queueSize, Integer.class, number -> number < 0),
                parse(QUEUE_TIMEOUT, queueTimeout, Duration.class, Duration::isNegative));
    }

    private static <T> @Nullable T parse(String field, @Nullable String text, Class<T> type, Predicate<T> isNegative) {
        if (text == null) {
            return null;
        }
        T value;
        try {
            value = type.cast(SettingText.parse(text.strip(), TypeDescriptor.valueOf(type)));
        } catch (IllegalArgumentException invalid) {
            throw refusal(field + " " + invalid.getMessage() + ".");
        }
        if (isNegative.test(value)) {
            throw refusal(field + " must be 0 or more, but is " + SettingText.format(value) + ".");
        }
        return value;
    }

    static InvalidEndpointRequestException refusal(String cause) {
        return new InvalidEndpointRequestException(cause, cause);
    }

    void applyTo(CatalogEntry entry) {
        Consumer<Duration> setQueueTimeout = entry.setQueueTimeout();
        if (queueTimeout != null && setQueueTimeout == null) {
            throw refusal("'" + entry.name() + "' is an executor, which has no " + QUEUE_TIMEOUT + ".");
        }
        synchronized (ONE_AT_A_TIME) {
            LimiterStats before = entry.stats().get();
            StringJoiner changes = new StringJoiner(", ");
            // First, as this alone can still be refused: it may be below the floor of an adaptive limit.
            if (maxConcurrent != null) {
                setMaxConcurrent(entry, maxConcurrent);
                changes.add(describe(MAX_CONCURRENT, before.maxConcurrent(), maxConcurrent));
            }
            if (queueTimeout != null && setQueueTimeout != null) {
                setQueueTimeout.accept(queueTimeout);
                changes.add(describe(QUEUE_TIMEOUT, before.queueTimeout(), queueTimeout));
            }
            // Last, so that the calls which a larger queue lets in get the new timeout.
            if (queueSize != null) {
                entry.setQueueSize().accept(queueSize);
                changes.add(describe(QUEUE_SIZE, before.queueSize(), queueSize));
            }
            LOG.info((entry.isExecutor() ? "Executor '" : "Limiter '") + entry.name() + "' changed: " + changes);
        }
    }

    private static void setMaxConcurrent(CatalogEntry entry, int maxConcurrent) {
        try {
            entry.setMaxConcurrent().accept(maxConcurrent);
        } catch (IllegalArgumentException belowFloor) {
            throw refusal(belowFloor.getMessage() + ".");
        }
    }

    private static String describe(String field, Object before, Object after) {
        return field + " from " + SettingText.format(before) + " to " + SettingText.format(after);
    }
}
