package io.github.concurrencylimiter.spring.endpoint;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.spring.registry.CatalogEntry;
import io.github.concurrencylimiter.spring.settings.SettingText;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.core.convert.TypeDescriptor;

/** New settings for a running limiter or executor. Null leaves a setting as it is. */
record Change(
        @Nullable Integer maxConcurrent,
        @Nullable Integer queueSize,
        @Nullable Duration queueTimeout,
        @Nullable Boolean observeOnly,
        @Nullable Boolean trackHolders) {

    static final String MAX_CONCURRENT = "maxConcurrent";
    static final String QUEUE_SIZE = "queueSize";
    static final String QUEUE_TIMEOUT = "queueTimeout";
    static final String OBSERVE_ONLY = "observeOnly";
    static final String TRACK_HOLDERS = "trackHolders";
    static final List<String> FIELDS = List.of(MAX_CONCURRENT, QUEUE_SIZE, QUEUE_TIMEOUT, OBSERVE_ONLY, TRACK_HOLDERS);

    private static final Log LOG = LogFactory.getLog(LimitersEndpoint.class);

    // Two changes at once would mix their settings, and log old values that never were.
    private static final Object ONE_AT_A_TIME = new Object();

    static Change parse(
            @Nullable String maxConcurrent,
            @Nullable String queueSize,
            @Nullable String queueTimeout,
            @Nullable String observeOnly,
            @Nullable String trackHolders) {
        if (Stream.of(maxConcurrent, queueSize, queueTimeout, observeOnly, trackHolders)
                .allMatch(Objects::isNull)) {
            throw refusal("The request changes nothing. Send one or more of " + String.join(", ", FIELDS) + ".");
        }
        return new Change(
                parse(MAX_CONCURRENT, maxConcurrent, Integer.class, number -> number < 0),
                parse(QUEUE_SIZE, queueSize, Integer.class, number -> number < 0),
                parse(QUEUE_TIMEOUT, queueTimeout, Duration.class, Duration::isNegative),
                parse(OBSERVE_ONLY, observeOnly, Boolean.class, flag -> false),
                parse(TRACK_HOLDERS, trackHolders, Boolean.class, flag -> false));
    }

    private static <T> @Nullable T parse(String field, @Nullable String text, Class<T> type, Predicate<T> isNegative) {
        if (text == null) {
            return null;
        }
        T value;
        try {
            value = type.cast(SettingText.parse(SettingText.clean(text), TypeDescriptor.valueOf(type)));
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

    /**
     * Applies all of it or, by throwing, none.
     *
     * @return a warning, if the change does less than its sender may think
     */
    Optional<String> applyTo(CatalogEntry entry) {
        checkAgainst(entry);
        synchronized (ONE_AT_A_TIME) {
            LimiterStats before = entry.stats().get();
            StringJoiner changes = new StringJoiner(", ");
            // First, as this alone can still be refused: it may be below an adaptive limit's floor, or the reserves.
            set(
                    MAX_CONCURRENT,
                    before.maxConcurrent(),
                    maxConcurrent,
                    limit -> setMaxConcurrent(entry, limit),
                    changes);
            // Before the queue grows, so that the calls which it then lets in get the new timeout.
            set(QUEUE_TIMEOUT, before.queueTimeout(), queueTimeout, entry.setQueueTimeout(), changes);
            set(QUEUE_SIZE, before.queueSize(), queueSize, entry.setQueueSize()::accept, changes);
            set(TRACK_HOLDERS, before.trackHolders(), trackHolders, entry.setTrackHolders(), changes);
            // Last, so that it is the new numbers that are enforced.
            set(OBSERVE_ONLY, before.observeOnly(), observeOnly, entry.setObserveOnly(), changes);
            LOG.info((entry.isExecutor() ? "Executor '" : "Limiter '") + entry.name() + "' changed: " + changes);
        }
        if (maxConcurrent == null || !isShared(entry)) {
            return Optional.empty();
        }
        String warning = "Limiter '" + entry.name() + "' is shared between JVMs, but only this JVM now has "
                + MAX_CONCURRENT + " " + maxConcurrent + ". Each JVM admits calls up to its own limit, so the highest"
                + " one stays in force. Send the change to every JVM.";
        LOG.warn(warning);
        return Optional.of(warning);
    }

    /** A limiter bean with a permit store of its own is known by the count that the store reports. */
    private static boolean isShared(CatalogEntry entry) {
        return entry.cluster() != null || entry.stats().get().clusterRunning().isPresent();
    }

    private void checkAgainst(CatalogEntry entry) {
        if (entry.member() instanceof Limiter limiter) {
            if (Objects.equals(observeOnly, true) && !isFixedAndLocal(limiter)) {
                throw refusal("'" + entry.name() + "' is adaptive or shared between JVMs, so it cannot be "
                        + OBSERVE_ONLY + ".");
            }
        } else if (queueTimeout != null || observeOnly != null) {
            throw refusal("'" + entry.name() + "' is an executor, which has no "
                    + (queueTimeout != null ? QUEUE_TIMEOUT : OBSERVE_ONLY) + ".");
        }
    }

    /** Trying observe-only would admit the waiters. A weight needs the same kind of limit, and a view changes nothing. */
    private static boolean isFixedAndLocal(Limiter limiter) {
        try {
            var unused = limiter.withWeight(2);
            return true;
        } catch (IllegalStateException adaptiveOrShared) {
            return false;
        }
    }

    private static <T> void set(
            String field, T before, @Nullable T after, @Nullable Consumer<T> setter, StringJoiner changes) {
        if (after != null) {
            Objects.requireNonNull(setter).accept(after);
            changes.add(field + " from " + SettingText.format(before) + " to " + SettingText.format(after));
        }
    }

    private static void setMaxConcurrent(CatalogEntry entry, int maxConcurrent) {
        try {
            entry.setMaxConcurrent().accept(maxConcurrent);
        } catch (IllegalArgumentException tooLow) {
            throw refusal(tooLow.getMessage() + ".");
        }
    }
}
