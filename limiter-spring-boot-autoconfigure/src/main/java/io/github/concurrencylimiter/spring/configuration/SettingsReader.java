package io.github.concurrencylimiter.spring.configuration;

import static io.github.concurrencylimiter.spring.configuration.ConcurrencyLimiterProperties.PREFIX;
import static io.github.concurrencylimiter.spring.support.LimiterNames.uniform;

import io.github.concurrencylimiter.spring.configuration.ConcurrencyLimiterProperties.Executor;
import io.github.concurrencylimiter.spring.configuration.ConcurrencyLimiterProperties.Instance;
import io.github.concurrencylimiter.spring.support.LimiterNames;
import io.github.concurrencylimiter.spring.support.LimiterSetupException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.core.env.Environment;

/**
 * From the environment to checked settings, in four steps: find our properties, resolve each to a setting, convert the
 * values in force, and check that they fit together.
 */
final class SettingsReader {

    // The file at the bottom spells a name first, and variables come last, as only known names tell where theirs end.
    private static final Comparator<Property> FIRST_TO_SPELL_A_NAME =
            Comparator.comparing(Property::variable).thenComparing(Property::rank, Comparator.reverseOrder());

    private final Mistakes mistakes = new Mistakes();
    private final KeyResolver resolver = new KeyResolver();
    private final List<Setting> settings = new ArrayList<>();

    private SettingsReader() {}

    static ConcurrencyLimiterProperties read(Environment environment) {
        SettingsReader reader = new SettingsReader();
        PropertyFinder finder = new PropertyFinder(environment);
        reader.resolve(finder.listed());
        reader.resolve(finder.askedFor(reader.possibleKeys()));
        SettingValues values = new SettingValues(reader.settings, environment, reader.mistakes);
        // A misspelt or invalid setting would otherwise be reported as missing too.
        reader.mistakes.throwIfAny();
        return new SettingRules(values)
                .resolve(reader.resolver.namesUnder("instances"), reader.resolver.namesUnder("executors"));
    }

    private void resolve(List<Property> properties) {
        Set<String> usedByPlaceholders = properties.stream()
                .flatMap(property -> SettingValues.placeholdersIn(property.text()).stream())
                .map(LimiterNames::uniform)
                .collect(Collectors.toSet());
        for (Property property :
                properties.stream().sorted(FIRST_TO_SPELL_A_NAME).toList()) {
            try {
                resolver.resolve(property).ifPresent(settings::add);
            } catch (LimiterSetupException mistake) {
                if (!usedByPlaceholders.contains(uniform(PREFIX + String.join("", property.words())))) {
                    mistakes.add(mistake);
                }
            }
        }
    }

    private List<String> possibleKeys() {
        List<String> keys = new ArrayList<>(SettingSchema.keysUnder("", ConcurrencyLimiterProperties.class));
        for (String name : resolver.namesUnder("instances")) {
            keys.addAll(SettingSchema.keysUnder("instances." + LimiterNames.asKey(name), Instance.class));
        }
        for (String name : resolver.namesUnder("executors")) {
            keys.addAll(SettingSchema.keysUnder("executors." + LimiterNames.asKey(name), Executor.class));
        }
        return keys;
    }
}
