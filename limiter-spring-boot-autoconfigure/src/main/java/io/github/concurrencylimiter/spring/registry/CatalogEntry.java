package io.github.concurrencylimiter.spring.registry;

import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.LimiterControl;
import org.jspecify.annotations.Nullable;

/**
 * A limiter or an executor of the application.
 *
 * @param declaredBy the setting or bean that it comes from, for messages
 * @param cluster where the permits are, if the limiter has {@code scope: cluster}
 * @param showsKeys whether the endpoint may show its keys
 */
public record CatalogEntry(
        LimiterControl control, String declaredBy, @Nullable ClusterStores cluster, boolean showsKeys) {

    public String name() {
        return control.name();
    }

    public boolean isExecutor() {
        return control instanceof LimitedExecutor;
    }

    /** How a line of the log starts, such as {@code Limiter 'orders'}. */
    public String subject() {
        return (isExecutor() ? "Executor '" : "Limiter '") + name() + "'";
    }
}
