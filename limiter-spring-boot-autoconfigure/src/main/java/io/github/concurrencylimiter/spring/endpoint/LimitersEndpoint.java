package io.github.concurrencylimiter.spring.endpoint;

import io.github.concurrencylimiter.spring.registry.CatalogEntry;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.settings.LimiterNames;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;

/** Shows the limiters and executors, and changes them once access is granted. */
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
        catalog.entries().forEach(entry -> limiters.put(entry.name(), EntryReport.summary(entry)));
        return OperationResponseBody.of(Map.of("limiters", limiters));
    }

    /** One limiter or executor with its holders, or null if there is none of this name. */
    @ReadOperation
    public @Nullable Map<String, Object> limiter(@Selector String limiterName) {
        return find(limiterName)
                .map(EntryReport::detail)
                .map(OperationResponseBody::of)
                .orElse(null);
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
            @org.springframework.lang.Nullable String queueTimeout,
            @org.springframework.lang.Nullable String observeOnly,
            @org.springframework.lang.Nullable String trackHolders) {
        CatalogEntry entry = find(limiterName).orElse(null);
        if (entry == null) {
            return null;
        }
        Optional<String> warning = Change.parse(maxConcurrent, queueTimeout, queueSize, trackHolders, observeOnly)
                .applyTo(entry);
        Map<String, Object> answer = EntryReport.detail(entry);
        warning.ifPresent(text -> answer.put("warning", text));
        return OperationResponseBody.of(answer);
    }

    private Optional<CatalogEntry> find(String typed) {
        Map<String, CatalogEntry> byName = new LinkedHashMap<>();
        catalog.entries().forEach(entry -> byName.put(entry.name(), entry));
        return LimiterNames.meantBy(typed, byName.keySet()).map(byName::get);
    }
}
