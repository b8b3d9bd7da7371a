package io.github.concurrencylimiter.spring.registry;

import static io.github.concurrencylimiter.spring.settings.LimiterNames.asKey;

import io.github.concurrencylimiter.LimiterSettings;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.Mistakes;
import io.github.concurrencylimiter.spring.diagnostics.SettingOrigins;
import io.github.concurrencylimiter.spring.settings.Builders;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.settings.LimiterNames;
import io.github.concurrencylimiter.spring.settings.SettingText;
import io.github.concurrencylimiter.spring.settings.SettingsReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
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
    private final Map<Id, LimiterSettings> applied = new HashMap<>();
    private final Lock oneAtATime = new ReentrantLock();
    private ConcurrencyLimiterProperties latest;

    public SettingsRefresh(
            ConfigurableListableBeanFactory beans, LimiterCatalog catalog, ConcurrencyLimiterProperties atStart) {
        this.beans = beans;
        this.catalog = catalog;
        this.atStart = atStart;
        this.latest = atStart;
        this.started = entriesOf(atStart);
        started.forEach((id, entry) -> applied.put(id, Builders.settingsOf(entry.settings())));
    }

    /** It does not go by the event's keys, since a placeholder may refer to any key. */
    @Override
    public void onApplicationEvent(EnvironmentChangeEvent event) {
        oneAtATime.lock();
        try {
            var next = SettingsReader.read(beans, new SettingOrigins(ConcurrencyLimiterProperties.class));
            if (!next.equals(latest)) {
                Map<Id, Entry> wanted = entriesOf(next);
                checkedChanges(wanted).forEach(Runnable::run);
                nameWhatNeedsARestart(next, wanted);
                latest = next;
            }
        } catch (LimiterSetupException mistake) {
            LOG.error("The refresh has a mistake, so it changed no limiter. " + mistake.getMessage());
        } finally {
            oneAtATime.unlock();
        }
    }

    /** The new values fit the new settings around them, but a limiter goes on with those that it started with. */
    private List<Runnable> checkedChanges(Map<Id, Entry> wanted) {
        Mistakes mistakes = new Mistakes();
        List<Runnable> changes = new ArrayList<>();
        for (CatalogEntry running : catalog.entries()) {
            Id id = new Id(running.isExecutor(), running.name());
            Entry entry = wanted.get(id);
            LimiterSettings earlier = applied.get(id);
            if (entry != null && earlier != null) {
                Map<LiveSetting<?>, Object> values =
                        LiveSetting.differences(earlier, Builders.settingsOf(entry.settings()));
                try {
                    LimiterSettings later = LiveSetting.with(earlier, values);
                    changes.add(() -> apply(running, values));
                    changes.add(() -> applied.put(id, later));
                } catch (IllegalArgumentException refusal) {
                    mistakes.add(
                            entry.key() + " keeps the settings that need a restart, and with those, "
                                    + Builders.reword(refusal, setting -> setting) + ".",
                            "Change that value, or restart the application.");
                }
            }
        }
        mistakes.throwIfAny();
        return changes;
    }

    private static void apply(CatalogEntry running, Map<LiveSetting<?>, Object> values) {
        if (!values.isEmpty()) {
            running.control().update(settings -> LiveSetting.with(settings, values));
            StringJoiner line = new StringJoiner(", ", running.subject() + " refreshed: ", "");
            values.forEach((setting, value) -> line.add(setting.key() + "=" + SettingText.format(value)));
            LOG.info(line.toString());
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
                differences(old.key() + ".", old.settings(), entry.settings(), liveKeys(id, entry))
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

    /** A setting that a limiter lacks, before or after, takes a restart to come or go. */
    private Set<String> liveKeys(Id id, Entry entry) {
        List<LimiterSettings> both =
                List.of(Objects.requireNonNull(applied.get(id)), Builders.settingsOf(entry.settings()));
        return LiveSetting.ALL.stream()
                .filter(setting -> both.stream().map(setting.getter()).allMatch(Objects::nonNull))
                .map(LiveSetting::key)
                .collect(Collectors.toSet());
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
