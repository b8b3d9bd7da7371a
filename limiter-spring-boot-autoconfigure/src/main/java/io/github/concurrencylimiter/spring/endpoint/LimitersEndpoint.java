package io.github.concurrencylimiter.spring.endpoint;

import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.spring.support.CatalogEntry;
import io.github.concurrencylimiter.spring.support.ClusterStores;
import io.github.concurrencylimiter.spring.support.LimiterCatalog;
import io.github.concurrencylimiter.spring.support.LimiterNames;
import io.github.concurrencylimiter.spring.support.SettingText;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;

/**
 * Shows the limiters and executors, and changes them once access is granted. The answers are maps, which look the same
 * under every JSON library and its settings.
 */
@Endpoint(id = LimitersEndpoint.ID, defaultAccess = Access.READ_ONLY)
public final class LimitersEndpoint {

    static final String ID = "concurrencylimiters";

    private final LimiterCatalog catalog;

    /** Makes an endpoint for what the catalog holds. */
    public LimitersEndpoint(LimiterCatalog catalog) {
        this.catalog = catalog;
    }

    /** Every limiter and executor, in order of name. */
    @ReadOperation
    public Map<String, Object> limiters() {
        Map<String, Object> limiters = new LinkedHashMap<>();
        catalog.entries().forEach(entry -> limiters.put(entry.name(), describe(entry)));
        return OperationResponseBody.of(Map.of("limiters", limiters));
    }

    /** One limiter or executor, or null if there is none of this name. */
    @ReadOperation
    public @Nullable Map<String, Object> limiter(@Selector String limiterName) {
        return find(limiterName).map(LimitersEndpoint::describe).orElse(null);
    }

    /**
     * Changes the given settings, all or none. The selector is not called {@code name}, as Actuator would then let a
     * body with that field redirect the change. The values are text, so that a bad one gets a message of ours.
     *
     * @return the limiter as it now is, or null if there is none of this name
     */
    @WriteOperation
    @SuppressWarnings("deprecation") // Boot 3 knows an optional parameter only by Spring's own annotation.
    public @Nullable Map<String, Object> change(
            @Selector String limiterName,
            @org.springframework.lang.Nullable String maxConcurrent,
            @org.springframework.lang.Nullable String queueSize,
            @org.springframework.lang.Nullable String queueTimeout) {
        Optional<CatalogEntry> entry = find(limiterName);
        entry.ifPresent(
                found -> Change.parse(maxConcurrent, queueSize, queueTimeout).applyTo(found));
        return entry.map(LimitersEndpoint::describe).orElse(null);
    }

    private Optional<CatalogEntry> find(String typed) {
        Map<String, CatalogEntry> byName = new LinkedHashMap<>();
        catalog.entries().forEach(entry -> byName.put(entry.name(), entry));
        return LimiterNames.meantBy(typed, byName.keySet()).map(byName::get);
    }

    private static Map<String, Object> describe(CatalogEntry entry) {
        LimiterStats stats = entry.stats().get();
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", entry.name());
        fields.put("type", entry.isExecutor() ? "executor" : "limiter");
        fields.put("limit", stats.limit());
        fields.put(Change.MAX_CONCURRENT, stats.maxConcurrent());
        fields.put(Change.QUEUE_SIZE, stats.queueSize());
        if (!entry.isExecutor()) {
            fields.put(Change.QUEUE_TIMEOUT, SettingText.format(stats.queueTimeout()));
        }
        fields.put("running", stats.running());
        fields.put("waiting", stats.waiting());
        fields.put("admitted", stats.admitted());
        fields.put("cancelled", stats.cancelled());
        fields.put("rejected", stats.rejected());
        Map<String, Long> byReason = new LinkedHashMap<>();
        for (Reason reason : Reason.values()) {
            byReason.put(reason.name().toLowerCase(Locale.ROOT), stats.rejected(reason));
        }
        fields.put("rejectedByReason", byReason);
        ClusterStores cluster = entry.cluster();
        if (cluster != null) {
            fields.put("redisReachable", cluster.isReachable());
            fields.put("lostLeases", cluster.lostLeases(entry.name()));
        }
        return OperationResponseBody.of(fields);
    }
}
