package io.github.concurrencylimiter.spring.registry;

import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Executor;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Instance;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Scope;
import io.github.concurrencylimiter.spring.settings.SettingText;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** Logs one line for each limiter and executor, with the settings that are in force. */
public final class StartupLog implements SmartInitializingSingleton {

    private static final Log LOG = LogFactory.getLog(LimiterRegistry.class);
    private static final Set<Object> SWITCHED_OFF = Set.of(false, Scope.LOCAL);

    private final ConcurrencyLimiterProperties properties;
    private final LimiterCatalog catalog;

    /** Makes a log of what the catalog holds once the singletons exist. */
    public StartupLog(ConcurrencyLimiterProperties properties, LimiterCatalog catalog) {
        this.properties = properties;
        this.catalog = catalog;
    }

    @Override
    public void afterSingletonsInstantiated() {
        catalog.entries().forEach(entry -> LOG.info(describe(entry)));
        if (!properties.enabled()) {
            LOG.warn("concurrency-limiter.enabled is false: annotations, pointcuts, routes and clients limit nothing");
        }
    }

    private String describe(CatalogEntry entry) {
        LimiterStats stats = entry.control().stats();
        Instance instance = properties.instances().get(entry.name());
        Executor executor = properties.executors().get(entry.name());
        String source = instance == null && executor == null ? " (" + entry.declaredBy() + ")" : "";
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("max-concurrent", stats.maxConcurrent());
        settings.put("queue-size", stats.queueSize());
        if (!entry.isExecutor()) {
            settings.put("queue-timeout", stats.queueTimeout());
        }
        if (instance != null) {
            settings.put("queue-order", QueueOrder.FAIR);
            settings.putAll(SettingText.settingsOf(instance));
            if (instance.scope() == Scope.CLUSTER) {
                settings.putIfAbsent("outage-max-concurrent", 0);
            }
        } else if (executor != null) {
            settings.putAll(SettingText.settingsOf(executor));
        }
        String subject = entry.subject() + source + ": ";
        return settings.entrySet().stream()
                .filter(setting -> !SWITCHED_OFF.contains(setting.getValue()))
                .map(setting -> setting.getKey() + "=" + SettingText.format(setting.getValue()))
                .collect(Collectors.joining(", ", subject, ""));
    }
}
