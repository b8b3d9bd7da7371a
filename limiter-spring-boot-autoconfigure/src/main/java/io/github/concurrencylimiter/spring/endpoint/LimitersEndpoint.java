package io.github.concurrencylimiter.spring.endpoint;

import static org.springframework.boot.actuate.endpoint.annotation.Selector.Match.ALL_REMAINING;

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

    /** The selector. It is an array so that {@link RequestChecks} can tell that it came from the path. */
    static final String NAME = "limiterName";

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

    /** One limiter or executor with its holders and busiest keys, or null if there is none of this name. */
    @ReadOperation
    public @Nullable Map<String, Object> limiter(@Selector(match = ALL_REMAINING) String[] limiterName) {
        return find(limiterName)
                .map(EntryReport::detail)
                .map(OperationResponseBody::of)
                .orElse(null);
    }

    /**
     * Changes the given settings, all or none. The values are text, so that a bad one gets a message of ours.
     *
     * @return the limiter as it now is, or null if there is none of this name
     */
    @WriteOperation
    @SuppressWarnings("deprecation") // Boot 3 knows an optional parameter only by Spring's own annotation.
    public @Nullable Map<String, Object> change(
            @Selector(match = ALL_REMAINING) String[] limiterName,
            @org.springframework.lang.Nullable String maxConcurrent,
            @org.springframework.lang.Nullable String queueSize,
            @org.springframework.lang.Nullable String queueTimeout,
            @org.springframework.lang.Nullable String observeOnly,
            @org.springframework.lang.Nullable String trackHolders,
            @org.springframework.lang.Nullable String maxConcurrentPerKey) {
        CatalogEntry entry = find(limiterName).orElse(null);
        if (entry == null) {
            return null;
        }
        Change.parse(maxConcurrent, queueTimeout, queueSize, trackHolders, observeOnly, maxConcurrentPerKey)
                .applyTo(entry);
        return OperationResponseBody.of(EntryReport.detail(entry));
    }

    private Optional<CatalogEntry> find(String[] path) {
        if (path.length != 1) {
            return Optional.empty();
        }
        Map<String, CatalogEntry> byName = new LinkedHashMap<>();
        catalog.entries().forEach(entry -> byName.put(entry.name(), entry));
        return LimiterNames.meantBy(path[0], byName.keySet()).map(byName::get);
    }
}
