package io.github.concurrencylimiter.spring.settings;

import static io.github.concurrencylimiter.spring.settings.LimiterNames.asKey;
import static io.github.concurrencylimiter.spring.settings.LimiterNames.uniform;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.entryOf;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.full;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.isAmong;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.isGroup;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.join;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.settingsOf;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.Mistakes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.core.convert.TypeDescriptor;

/** Works out which setting a property names, however it is spelt, and learns the names of limiters on the way. */
final class SettingResolver {

    private static final Pattern INDEX = Pattern.compile("\\d{1,4}");
    private static final Pattern NAME = Pattern.compile("(?=.*[\\p{L}\\p{N}])[^\\p{Cc}\\[\\]]+");

    // Other programs' variables may start as these groups do, so an unknown one there need not be a mistake.
    private static final Set<String> SHARED_WITH_OTHERS = Set.of("", "web", "redis");

    // What Kubernetes sets for each service in the namespace, whatever it is called; and such as CLIENT_ID.
    private static final Pattern NOT_OURS =
            Pattern.compile("(.+_)?(service_host|service_port(_.+)?|port(_\\d+_.+)?)|clients?(_\\D.*)?|web|redis");

    // An application may have had a variable that is close to one of these before they existed, and must still start.
    private static final Set<String> NEWER_SETTINGS = Set.of("strict", "clients");

    // The file at the bottom spells a name first, and variables come last, as only known names tell where theirs end.
    private static final Comparator<Property> FIRST_TO_SPELL_A_NAME =
            Comparator.comparing(Property::variable).thenComparing(Property::rank, Comparator.reverseOrder());

    private final Map<String, EntryNames> names = new HashMap<>();

    /** The mistakes so far that do not stop the start. */
    final List<LimiterSetupException> warnings = new ArrayList<>();

    /** The names seen so far under {@code instances} or {@code executors}. */
    EntryNames namesUnder(String group) {
        return names.computeIfAbsent(group, unused -> new EntryNames());
    }

    /** The keys under this one that lie in no list, with the names seen so far. */
    Stream<String> keysUnder(String key, TypeDescriptor type) {
        if (type.isMap()) {
            return namesUnder(key).all().stream().flatMap(name -> keysUnder(join(key, asKey(name)), entryOf(type)));
        }
        return isGroup(type)
                ? settingsOf(type.getType()).entrySet().stream()
                        .flatMap(child -> keysUnder(join(key, child.getKey()), child.getValue()))
                : Stream.of(key);
    }

    /** The settings that the wanted properties name. One that names none is a mistake, unless it has another use. */
    List<Setting> resolve(List<Property> properties, Predicate<Property> wanted, Mistakes mistakes) {
        Set<String> usedByPlaceholders = properties.stream()
                .flatMap(property -> property.placeholders().stream())
                .map(LimiterNames::uniform)
                .collect(Collectors.toSet());
        List<Setting> settings = new ArrayList<>();
        properties.stream().filter(wanted).sorted(FIRST_TO_SPELL_A_NAME).forEach(property -> {
            try {
                resolve(property, "", SettingSchema.ROOT, property.words()).ifPresent(settings::add);
            } catch (LimiterSetupException mistake) {
                String typed = String.join("_", property.words());
                boolean notOurs = property.variable() && NOT_OURS.matcher(typed).matches();
                if (notOurs || usedByPlaceholders.contains(uniform(full(typed)))) {
                    return;
                }
                if (property.variable() && isCloseToANewerSetting(property.words())) {
                    warnings.add(mistake);
                } else {
                    mistakes.add(mistake);
                }
            }
        });
        return settings;
    }

    private static boolean isCloseToANewerSetting(List<String> words) {
        return nearest(words, NEWER_SETTINGS).isPresent() && !words.get(0).equals("clients");
    }

    private static Optional<String> nearest(List<String> words, Set<String> settings) {
        return IntStream.iterate(words.size(), count -> count > 0, count -> count - 1)
                .mapToObj(count -> LimiterNames.nearest(String.join("", words.subList(0, count)), settings))
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** Follows the remaining words down from this key. It gives nothing for another program's variable. */
    private Optional<Setting> resolve(Property property, String key, TypeDescriptor type, List<String> words) {
        if (words.isEmpty() && isGroup(type) && !property.text().isBlank()) {
            throw new LimiterSetupException(
                    property.at(key) + " is a group of settings, but has a value of its own.",
                    "Put the value in a setting under it, such as " + full(example(key, type))
                            + ". In YAML a colon needs a blank after it.");
        }
        if (words.isEmpty()) {
            return Optional.of(new Setting(key, type, property, null));
        }
        if (type.isMap()) {
            return resolveInMap(property, key, entryOf(type), words);
        }
        if (type.isCollection()) {
            return resolveInList(property, key, entryOf(type), words);
        }
        if (type.getType().isRecord()) {
            return resolveInRecord(property, key, type, words);
        }
        throw new LimiterSetupException(
                property.at(key) + " takes one value, but has a list or settings under it.",
                "Write the value after the key, and check the indentation of what follows.");
    }

    private static String example(String key, TypeDescriptor type) {
        if (!isGroup(type)) {
            return key;
        }
        if (type.getType().isRecord()) {
            return join(key, settingsOf(type.getType()).keySet().iterator().next());
        }
        return example(key + (type.isMap() ? ".<name>" : "[0]"), entryOf(type));
    }

    private Optional<Setting> resolveInMap(Property property, String key, TypeDescriptor entry, List<String> words) {
        EntryNames known = namesUnder(key);
        Set<String> settings = settingsOf(entry.getType()).keySet();
        int count = property.variable() ? known.wordsOfName(words, settings) : 1;
        String name = known.spellingOf(String.join("-", words.subList(0, count)), property.variable());
        if (!NAME.matcher(name).matches()) {
            throw new LimiterSetupException(
                    property.at(key) + " has an entry named " + SettingText.quote(name) + ", which cannot be a name.",
                    "Use a name with a letter or a digit in it, and with no brackets or control characters.");
        }
        if (words.size() == 1 && !property.text().isBlank() && isAmong(name, settings)) {
            throw new LimiterSetupException(
                    property.at(key) + " has the setting " + name + " where a name belongs.",
                    "Indent it under a name, as in " + full(key) + ".<name>." + name + ".");
        }
        if (!property.variable() && words.size() > 1 && !isAmong(words.get(1), settings)) {
            refuseListOrDottedName(property, key, words, settings);
        }
        Optional<Setting> setting =
                resolve(property, join(key, asKey(name)), entry, words.subList(count, words.size()));
        known.add(name);
        return setting;
    }

    /** A dotted name cannot be told from a block that is indented too far, so neither is guessed at. */
    private static void refuseListOrDottedName(
            Property property, String key, List<String> words, Set<String> settings) {
        if (words.get(0).equals("0")) {
            throw new LimiterSetupException(
                    property.at(key) + " is written as a list, but is a map by name.",
                    "Drop the '-' and make the name the key, as in " + full(key) + ".<name>.max-concurrent.");
        }
        int last = words.size() - 1;
        if (isAmong(words.get(last), settings)) {
            String dotted = String.join(".", words.subList(0, last));
            throw new LimiterSetupException(
                    property.at(key) + " has an entry " + SettingText.quote(dotted)
                            + ", with a dot or a level too many.",
                    "If that is the name, write it in brackets: \"[" + dotted + "]\". Otherwise mend the indentation.");
        }
    }

    private Optional<Setting> resolveInList(Property property, String key, TypeDescriptor entry, List<String> words) {
        if (!INDEX.matcher(words.get(0)).matches()) {
            throw new LimiterSetupException(
                    property.at(key) + " is a list, but is written as a map.",
                    "Start each entry with '-' in YAML, or number them from 0, as in "
                            + full(example(key + "[0]", entry)) + ".");
        }
        return resolve(
                property, key + "[" + Integer.parseInt(words.get(0)) + "]", entry, words.subList(1, words.size()));
    }

    private Optional<Setting> resolveInRecord(Property property, String key, TypeDescriptor type, List<String> words) {
        Map<String, TypeDescriptor> settings = settingsOf(type.getType());
        int mostWords = property.variable() ? words.size() : 1;
        for (int count = mostWords; count > 0; count--) {
            String typed = uniform(String.join("", words.subList(0, count)));
            for (Map.Entry<String, TypeDescriptor> setting : settings.entrySet()) {
                TypeDescriptor child = setting.getValue();
                boolean fits = count == mostWords || child.isCollection() || isGroup(child);
                if (fits && uniform(setting.getKey()).equals(typed)) {
                    return resolve(property, join(key, setting.getKey()), child, words.subList(count, words.size()));
                }
            }
        }
        Optional<String> nearest = nearest(words, settings.keySet());
        if (property.variable() && nearest.isEmpty() && SHARED_WITH_OTHERS.contains(key)) {
            return Optional.empty();
        }
        String typed = join(key, String.join(property.variable() ? "-" : ".", words));
        throw new LimiterSetupException(
                property.at(typed) + " is not a setting.",
                nearest.map(setting -> "Did you mean '" + setting + "'? ").orElse("") + "The settings of " + full(key)
                        + " are: " + String.join(", ", settings.keySet()) + ".");
    }
}
