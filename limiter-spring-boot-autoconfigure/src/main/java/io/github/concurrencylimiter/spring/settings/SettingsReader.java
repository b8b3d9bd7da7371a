package io.github.concurrencylimiter.spring.settings;

import static io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.PREFIX;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.entryKey;

import io.github.concurrencylimiter.spring.diagnostics.SettingOrigins;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Executor;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Instance;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Scope;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.PropertySources;

/**
 * From property sources to checked settings. {@link Property} finds ours, {@link SettingResolver} merges
 * their spellings, {@link SettingBinder} binds them, and {@link EntryRules} completes each limiter and executor.
 */
public final class SettingsReader {

    private static final String INSTANCES = PREFIX + ".instances";
    private static final String EXECUTORS = PREFIX + ".executors";

    private SettingsReader() {}

    /**
     * Reads every setting, from the sources and with the converters that any {@code @ConfigurationProperties} has. The
     * maps are keyed by the names as the files spell them, and the instances have inherited their defaults.
     *
     * @throws LimiterSetupException if a setting is unknown, invalid, missing or would do nothing
     */
    public static ConcurrencyLimiterProperties read(ConfigurableListableBeanFactory beans, SettingOrigins origins) {
        var binder = new SettingBinder(BootBinding.sources(beans), property -> true, BootBinding.converters(beans));
        SettingResolver written = binder.resolver;
        ConcurrencyLimiterProperties root = binder.bind(PREFIX, ConcurrencyLimiterProperties.class);
        new EntryRules(written, binder.mistakes, EntryRules.DEFAULTS, root.defaults())
                .judge(() -> Builders.limiter("defaults", root.defaults()));
        Map<String, Instance> instances = new LinkedHashMap<>();
        for (String name : written.namesUnder(INSTANCES)) {
            String key = entryKey(INSTANCES, name);
            var rules = new EntryRules(written, binder.omissions, key, binder.bind(key, Instance.class));
            instances.put(name, rules.instance(root.defaults()));
        }
        Map<String, Executor> executors = new LinkedHashMap<>();
        for (String name : written.namesUnder(EXECUTORS)) {
            String key = entryKey(EXECUTORS, name);
            var rules = new EntryRules(written, binder.omissions, key, binder.bind(key, Executor.class));
            executors.put(name, rules.executor());
            written.knownAs(INSTANCES, name, false)
                    .map(instance -> written.subject(entryKey(INSTANCES, instance)))
                    .ifPresent(first -> binder.mistakes.add(LimiterNames.nameTaken(name, first, written.subject(key))));
        }
        binder.mistakes.throwIfAny();
        if (instances.values().stream().anyMatch(instance -> instance.scope() == Scope.CLUSTER)) {
            binder.onlyWithRedis.throwIfAny();
        }
        binder.omissions.throwIfAny();
        written.inForce.forEach((key, each) -> origins.add(SettingSchema.shown(key), each.text(), each.origin()));
        Map<String, Object> all = SettingText.settingsOf(root);
        all.put("instances", Collections.unmodifiableMap(instances));
        all.put("executors", Collections.unmodifiableMap(executors));
        return SettingSchema.create(ConcurrencyLimiterProperties.class, all);
    }

    /** The names under {@code executors}. */
    public static List<String> executorNames(PropertySources sources) {
        return preview(sources).resolver.namesUnder(EXECUTORS);
    }

    /** For what is needed before any bean may be made. The whole reading reports the mistakes later, all together. */
    static SettingBinder preview(PropertySources sources) {
        return new SettingBinder(sources, property -> property.words().indexOf("instances") != 0, List.of());
    }
}
