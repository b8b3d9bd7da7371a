package io.github.concurrencylimiter.spring.settings;

import static io.github.concurrencylimiter.spring.settings.LimiterNames.uniform;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.Mistakes;
import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Scope;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.env.PropertySources;

/**
 * From property sources to checked settings, in four steps. {@link PropertyFinder} finds our properties, and {@link
 * SettingResolver} works out which setting each one names. {@link SettingValues} converts those that are in force, and
 * {@link SettingRules} checks that they fit together.
 *
 * <p>The names of executors and the {@link AdviceSettings} are needed before any bean may be made. A preview of those
 * passes over mistakes, which the whole reading then reports together.
 */
public final class SettingsReader {

    private final Mistakes mistakes = new Mistakes();
    private final SettingResolver resolver = new SettingResolver();
    private final List<Setting> settings = new ArrayList<>();
    private final PropertySources sources;

    private SettingsReader(PropertySources sources, Predicate<Property> wanted) {
        this.sources = sources;
        PropertyFinder finder = new PropertyFinder(sources);
        settings.addAll(resolver.resolve(finder.listed(), wanted, mistakes));
        List<String> knownKeys = resolver.keysUnder("", SettingSchema.ROOT).toList();
        settings.addAll(resolver.resolve(finder.askedFor(knownKeys), wanted, mistakes));
    }

    /**
     * Reads every setting, from the sources and with the converters that any {@code @ConfigurationProperties} has. The
     * maps are keyed by the names as the files spell them, and the instances have inherited their defaults.
     *
     * @throws LimiterSetupException if a setting is unknown, invalid, missing or would do nothing
     */
    public static ConcurrencyLimiterProperties read(ConfigurableListableBeanFactory beans, SettingOrigins origins) {
        SettingsReader reader = new SettingsReader(BootBinding.sources(beans), property -> true);
        SettingValues values = reader.values(BootBinding.converters(beans));
        SettingGroup root = new SettingGroup("", values.inForce(reader.settings));
        // A misspelt or invalid setting would otherwise be reported as missing too.
        reader.mistakes.throwIfAny();
        ConcurrencyLimiterProperties read = new SettingRules(root, reader.mistakes)
                .toProperties(reader.resolver.namesUnder("instances"), reader.resolver.namesUnder("executors"));
        if (read.instances().values().stream().anyMatch(instance -> instance.scope() == Scope.CLUSTER)) {
            values.onlyWithRedis.throwIfAny();
        }
        // The application's own StartupMistakes cannot be made until these settings are read.
        StartupMistakes warnings = new StartupMistakes(read.strict());
        reader.resolver.warnings.forEach(mistake -> warnings.refuseIfStrict(mistake.description(), mistake.action()));
        warnings.start();
        for (Setting setting : root.inForce().values()) {
            Property property = setting.property();
            origins.add(SettingSchema.full(setting.key()), property.text(), property.origin());
        }
        return read;
    }

    /** The names under {@code executors}. It looks at no value. */
    public static Collection<String> executorNames(PropertySources sources) {
        SettingsReader reader = new SettingsReader(sources, under("executors"));
        return reader.resolver.namesUnder("executors").all();
    }

    /** The valid settings whose keys start with one of these words. */
    static SettingGroup preview(ListableBeanFactory beans, String... words) {
        SettingsReader reader = new SettingsReader(BootBinding.sources(beans), under(words));
        return new SettingGroup("", reader.values(List.of()).inForce(reader.settings));
    }

    private static Predicate<Property> under(String... words) {
        return property -> Stream.of(words).anyMatch(uniform(String.join("", property.words()))::startsWith);
    }

    private SettingValues values(List<ConversionService> converters) {
        return new SettingValues(BootBinding.placeholders(sources), converters, mistakes);
    }
}
