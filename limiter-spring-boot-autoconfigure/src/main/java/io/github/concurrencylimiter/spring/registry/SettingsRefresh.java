package io.github.concurrencylimiter.spring.registry;

import static io.github.concurrencylimiter.spring.settings.LimiterNames.asKey;

import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.Mistakes;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Instance;
import io.github.concurrencylimiter.spring.settings.LimiterNames;
import io.github.concurrencylimiter.spring.settings.SettingOrigins;
import io.github.concurrencylimiter.spring.settings.SettingText;
import io.github.concurrencylimiter.spring.settings.SettingsReader;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.context.ApplicationListener;

/**
 * Follows Spring Cloud's refresh. It checks every new setting before it applies any, and applies only those that differ
 * from the last refresh, so that a change made through the endpoint outlasts a refresh of something else.
 */
public final class SettingsRefresh implements ApplicationListener<EnvironmentChangeEvent> {

    private static final Log LOG = LogFactory.getLog(LimiterRegistry.class);
    private static final String PREFIX = "concurrency-limiter.";

    /** An instance or an executor, with its key as messages show it. */
    private record Entry(String key, Record settings) {}

    /** What stays the same across a refresh, though a new source may spell the name in another way. */
    private record Id(boolean executor, String name) {
        Id {
            name = LimiterNames.canonical(name);
        }
    }

    private final ConfigurableListableBeanFactory beans;
    private final LimiterCatalog catalog;
    private final ConcurrencyLimiterProperties atStart;
    private final Map<Id, Entry> started;
    private final Map<Id, LiveSettings> applied = new HashMap<>();
    private ConcurrencyLimiterProperties latest;

    public SettingsRefresh(
            ConfigurableListableBeanFactory beans, LimiterCatalog catalog, ConcurrencyLimiterProperties atStart) {
        this.beans = beans;
        this.catalog = catalog;
        this.atStart = atStart;
        this.latest = atStart;
        this.started = entriesOf(atStart);
        started.forEach((id, entry) -> applied.put(id, LiveSettings.of(entry.settings())));
    }

    /** It does not go by the event's keys, since a placeholder may refer to any key. */
    @Override
    public synchronized void onApplicationEvent(EnvironmentChangeEvent event) {
        try {
            var next = SettingsReader.read(beans, new SettingOrigins(ConcurrencyLimiterProperties.class));
            if (!next.equals(latest)) {
                Map<Id, Entry> wanted = entriesOf(next);
                check(wanted);
                apply(wanted);
                nameWhatNeedsARestart(next, wanted);
                latest = next;
            }
        } catch (LimiterSetupException mistake) {
            LOG.error("The refresh has a mistake, so it changed no limiter. " + mistake.getMessage());
        }
    }

    private void check(Map<Id, Entry> wanted) {
        Mistakes mistakes = new Mistakes();
        started.forEach((id, old) -> {
            Entry entry = wanted.get(id);
            if (entry != null && old.settings() instanceof Instance running) {
                LiveSettings.of(entry.settings()).checkAgainst(running, old.key(), mistakes);
            }
        });
        mistakes.throwIfAny();
    }

    private void apply(Map<Id, Entry> wanted) {
        for (CatalogEntry running : catalog.entries()) {
            Id id = new Id(running.isExecutor(), running.name());
            Entry entry = wanted.get(id);
            LiveSettings earlier = applied.get(id);
            if (entry != null && earlier != null) {
                LiveSettings live = LiveSettings.of(entry.settings());
                String changes = live.applyTo(running, earlier);
                applied.put(id, live);
                if (!changes.isEmpty()) {
                    LOG.info((id.executor() ? "Executor '" : "Limiter '") + running.name() + "' refreshed: " + changes);
                }
            }
        }
    }

    private void nameWhatNeedsARestart(ConcurrencyLimiterProperties next, Map<Id, Entry> wanted) {
        Set<String> keys = new TreeSet<>();
        differences(PREFIX, atStart, next, Set.of("defaults", "instances", "executors"))
                .forEach(keys::add);
        started.forEach((id, old) -> {
            Entry entry = wanted.get(id);
            if (entry == null) {
                keys.add(old.key());
            } else {
                differences(old.key() + ".", old.settings(), entry.settings(), LiveSettings.NAMES)
                        .forEach(keys::add);
            }
        });
        wanted.forEach((id, entry) -> {
            if (!started.containsKey(id)) {
                keys.add(entry.key());
            }
        });
        if (!keys.isEmpty()) {
            LOG.warn("These settings have changed, but need a restart: " + String.join(", ", keys));
        }
    }

    private static Map<Id, Entry> entriesOf(ConcurrencyLimiterProperties properties) {
        Map<Id, Entry> entries = new LinkedHashMap<>();
        properties
                .instances()
                .forEach((name, settings) ->
                        entries.put(new Id(false, name), new Entry(PREFIX + "instances." + asKey(name), settings)));
        properties
                .executors()
                .forEach((name, settings) ->
                        entries.put(new Id(true, name), new Entry(PREFIX + "executors." + asKey(name), settings)));
        return entries;
    }

    /** The keys only, since a value may hold a password. */
    private static Stream<String> differences(String prefix, Record before, Record after, Set<String> except) {
        Map<String, Object> old = SettingText.settingsOf(before);
        Map<String, Object> now = SettingText.settingsOf(after);
        return Stream.concat(old.keySet().stream(), now.keySet().stream())
                .filter(name -> !except.contains(name) && !Objects.equals(old.get(name), now.get(name)))
                .flatMap(name -> old.get(name) instanceof Record group && now.get(name) instanceof Record changed
                        ? differences(prefix + name + ".", group, changed, Set.of())
                        : Stream.of(prefix + name));
    }
}
