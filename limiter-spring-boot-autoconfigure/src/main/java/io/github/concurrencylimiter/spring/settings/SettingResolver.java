package io.github.concurrencylimiter.spring.settings;

import static io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.PREFIX;
import static io.github.concurrencylimiter.spring.settings.LimiterNames.uniform;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.entryOf;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.isAmong;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.isGroup;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.settingsOf;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.shown;
import static io.github.concurrencylimiter.spring.settings.SettingText.clean;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.Mistakes;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.origin.Origin;
import org.springframework.core.convert.TypeDescriptor;

/** Gives each property the one key that the binder knows it by, however it is spelt, and refuses one that has none. */
final class SettingResolver {

    private static final Pattern NAME = Pattern.compile("(?=.*[\\p{L}\\p{N}])[^\\p{Cc}\\[\\]]+");

    // Other programs' variables may start as these groups do, so an unknown one there need not be a mistake.
    private static final Set<String> SHARED_WITH_OTHERS = Set.of(PREFIX, PREFIX + ".web", PREFIX + ".redis");

    // What Kubernetes sets for each service in the namespace, whatever it is called; and such as CLIENT_ID.
    private static final Pattern NOT_OURS =
            Pattern.compile("(.+_)?(service_host|service_port(_.+)?|port(_\\d+_.+)?)|clients?(_\\D.*)?|web|redis");

    // The file at the bottom spells a name first, and variables come last, as only known names tell where theirs end.
    private static final Comparator<Property> FIRST_TO_SPELL_A_NAME =
            Comparator.comparing(Property::variable).thenComparing(Property::rank, Comparator.reverseOrder());

    /** By key, the property that overrides the others. */
    final Map<String, Property> inForce = new LinkedHashMap<>();

    /** Where each setting was written, and for a group, where one of its settings was. */
    final Map<String, @Nullable Origin> origins = new HashMap<>();

    private final Map<String, EntryNames> names = new HashMap<>();

    /** A property that names no setting is a mistake, unless it has another use. */
    SettingResolver(List<Property> properties, Mistakes mistakes) {
        Set<String> usedByPlaceholders = properties.stream()
                .flatMap(property -> Property.placeholdersIn(property.text()).stream())
                .map(LimiterNames::uniform)
                .collect(Collectors.toSet());
        TypeDescriptor root = TypeDescriptor.valueOf(ConcurrencyLimiterProperties.class);
        properties.stream().sorted(FIRST_TO_SPELL_A_NAME).forEach(property -> {
            try {
                resolve(property, PREFIX, root, property.words());
            } catch (LimiterSetupException mistake) {
                String typed = String.join("_", property.words());
                boolean notOurs = property.variable() && NOT_OURS.matcher(typed).matches();
                if (!notOurs && !usedByPlaceholders.contains(uniform(PREFIX + typed))) {
                    mistakes.add(mistake);
                }
            }
        });
    }

    /** The names under the key of {@code instances} or {@code executors}. */
    EntryNames namesUnder(String key) {
        return names.computeIfAbsent(key, unused -> new EntryNames());
    }

    /** The subject of a message's sentence: a key, and where it was written. */
    String subject(String key) {
        return shown(key) + (origins.get(key) == null ? "" : " (" + origins.get(key) + ")");
    }

    /** Follows the remaining words down from this key. */
    private void resolve(Property property, String key, TypeDescriptor type, List<String> words) {
        origins.put(key, property.origin());
        if (words.isEmpty()) {
            assign(property, key, type);
        } else if (type.isMap()) {
            resolveInMap(property, key, entryOf(type), words);
        } else if (type.getType().isRecord()) {
            resolveInRecord(property, key, settingsOf(type.getType()), words);
        } else if (!type.isCollection()) {
            throw mistake(
                    key,
                    "takes one value, but has a list or settings under it",
                    "Write the value after the key, and check the indentation of what follows.");
        } else if (words.get(0).matches("\\d{1,4}")) {
            String item = key + "[" + Integer.parseInt(words.get(0)) + "]";
            resolve(property, item, entryOf(type), words.subList(1, words.size()));
        } else {
            String example = example(key + "[0]", entryOf(type));
            throw mistake(
                    key,
                    "is a list, but is written as a map",
                    "Start each entry with '-' in YAML, or number them from 0, as in " + example + ".");
        }
    }

    private void assign(Property property, String key, TypeDescriptor type) {
        if (isGroup(type) && !property.text().isBlank()) {
            String action = "Put the value in a setting under it, such as " + example(key, type);
            throw mistake(
                    key,
                    "is a group of settings, but has a value of its own",
                    action + ". In YAML a colon needs a blank after it.");
        }
        Property other = inForce.get(key);
        if (other != null
                && other.rank() == property.rank()
                && !clean(other.text()).equals(clean(property.text()))) {
            throw mistake(
                    key,
                    "is set again, in another spelling and to another value (" + other.origin() + ")",
                    "Remove one of the two. Letter case, '-' and '_' make no difference to a key or a name.");
        }
        // An empty list overrides the lists below it, but an empty group changes nothing.
        if ((type.isCollection() || !isGroup(type)) && (other == null || property.rank() < other.rank())) {
            inForce.put(key, property);
        }
    }

    private void resolveInMap(Property property, String key, TypeDescriptor entry, List<String> words) {
        EntryNames known = namesUnder(key);
        Set<String> settings = settingsOf(entry.getType()).keySet();
        int count = property.variable() ? known.wordsOfName(words, settings) : 1;
        String name = known.spellingOf(String.join("-", words.subList(0, count)), property.variable());
        int last = words.size() - 1;
        boolean noSettingFollows = !property.variable() && last > 0 && !isAmong(words.get(1), settings);
        if (!NAME.matcher(name).matches()) {
            throw mistake(
                    key,
                    "has an entry named " + SettingText.quote(name) + ", which cannot be a name",
                    "Use a name with a letter or a digit in it, and with no brackets or control characters.");
        } else if (last == 0 && !property.text().isBlank() && isAmong(name, settings)) {
            String action = "Indent it under a name, as in " + key + ".<name>." + name + ".";
            throw mistake(key, "has the setting " + name + " where a name belongs", action);
        } else if (noSettingFollows && name.equals("0")) {
            String action = "Drop the '-' and make the name the key, as in " + key + ".<name>.max-concurrent.";
            throw mistake(key, "is written as a list, but is a map by name", action);
        } else if (noSettingFollows && isAmong(words.get(last), settings)) {
            // A dotted name cannot be told from a block that is indented too far, so neither is guessed at.
            String dotted = String.join(".", words.subList(0, last));
            throw mistake(
                    key,
                    "has an entry " + SettingText.quote(dotted) + ", with a dot or a level too many",
                    "If that is the name, write it in brackets: \"[" + dotted + "]\". Otherwise mend the indentation.");
        }
        resolve(property, SettingSchema.entryKey(key, name), entry, words.subList(count, words.size()));
        known.add(name);
    }

    private void resolveInRecord(
            Property property, String key, Map<String, TypeDescriptor> settings, List<String> words) {
        int mostWords = property.variable() ? words.size() : 1;
        for (int count = mostWords; count > 0; count--) {
            String typed = uniform(String.join("", words.subList(0, count)));
            for (Map.Entry<String, TypeDescriptor> setting : settings.entrySet()) {
                TypeDescriptor child = setting.getValue();
                boolean fits = count == mostWords || child.isCollection() || isGroup(child);
                if (fits && setting.getKey().replace("-", "").equals(typed)) {
                    resolve(property, key + "." + setting.getKey(), child, words.subList(count, words.size()));
                    return;
                }
            }
        }
        Optional<String> nearest = IntStream.iterate(words.size(), count -> count > 0, count -> count - 1)
                .mapToObj(count -> LimiterNames.nearest(String.join("", words.subList(0, count)), settings.keySet()))
                .flatMap(Optional::stream)
                .findFirst();
        if (!property.variable() || nearest.isPresent() || !SHARED_WITH_OTHERS.contains(key)) {
            String typed = shown(key) + "." + String.join(property.variable() ? "-" : ".", words);
            throw new LimiterSetupException(
                    typed + " (" + property.origin() + ") is not a setting.",
                    nearest.map(setting -> "Did you mean '" + setting + "'? ").orElse("") + "The settings of "
                            + shown(key) + " are: " + String.join(", ", settings.keySet()) + ".");
        }
    }

    private static String example(String key, TypeDescriptor type) {
        if (type.getType().isRecord()) {
            return shown(key) + "."
                    + settingsOf(type.getType()).keySet().iterator().next();
        }
        return isGroup(type) ? example(key + (type.isMap() ? ".<name>" : "[0]"), entryOf(type)) : key;
    }

    private LimiterSetupException mistake(String key, String problem, String action) {
        return new LimiterSetupException(subject(key) + " " + problem + ".", action);
    }
}
