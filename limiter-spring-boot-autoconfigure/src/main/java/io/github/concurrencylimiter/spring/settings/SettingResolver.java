package io.github.concurrencylimiter.spring.settings;

import static io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.PREFIX;
import static io.github.concurrencylimiter.spring.settings.LimiterNames.canonical;
import static io.github.concurrencylimiter.spring.settings.LimiterNames.meantBy;
import static io.github.concurrencylimiter.spring.settings.LimiterNames.nearest;
import static io.github.concurrencylimiter.spring.settings.LimiterNames.withoutPunctuation;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.settingsOf;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.shown;
import static io.github.concurrencylimiter.spring.settings.SettingText.clean;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.Mistakes;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.origin.Origin;
import org.springframework.core.ResolvableType;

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

    /** The names of entries as they were first spelt, by the key of their map and then by their letters and digits. */
    private final Map<String, Map<String, List<String>>> names = new HashMap<>();

    /** A property that names no setting is a mistake, unless it has another use. */
    SettingResolver(List<Property> properties, Mistakes mistakes) {
        Set<String> usedByPlaceholders = properties.stream()
                .flatMap(property -> Property.placeholdersIn(property.text()).stream())
                .map(LimiterNames::withoutPunctuation)
                .collect(Collectors.toSet());
        ResolvableType root = ResolvableType.forClass(ConcurrencyLimiterProperties.class);
        properties.stream().sorted(FIRST_TO_SPELL_A_NAME).forEach(property -> {
            try {
                resolve(property, PREFIX, root, property.words());
            } catch (LimiterSetupException mistake) {
                String typed = String.join("_", property.words());
                boolean notOurs = property.variable() && NOT_OURS.matcher(typed).matches();
                if (!notOurs && !usedByPlaceholders.contains(withoutPunctuation(PREFIX + typed))) {
                    mistakes.add(mistake);
                }
            }
        });
    }

    /** The names under the key of {@code instances} or {@code executors}. */
    List<String> namesUnder(String map) {
        return names.getOrDefault(map, Map.of()).values().stream()
                .flatMap(List::stream)
                .toList();
    }

    /** The name under this key that the typed one is a spelling of. A variable cannot spell punctuation. */
    Optional<String> knownAs(String map, String typed, boolean variable) {
        return meantBy(typed, names.getOrDefault(map, Map.of()).getOrDefault(withoutPunctuation(typed), List.of()))
                .filter(name -> variable || canonical(name).equals(canonical(typed)));
    }

    /** The subject of a message's sentence: a key, and where it was written. */
    String subject(String key) {
        return shown(key) + (origins.get(key) == null ? "" : " (" + origins.get(key) + ")");
    }

    /** Follows the remaining words down from this key. */
    private void resolve(Property property, String key, ResolvableType type, List<String> words) {
        origins.put(key, property.origin());
        if (words.isEmpty()) {
            assign(property, key, type);
        } else if (type.toClass() == Map.class) {
            resolveInMap(property, key, entryOf(type), words);
        } else if (type.toClass().isRecord()) {
            resolveInRecord(property, key, type.toClass(), words);
        } else if (type.toClass() != List.class) {
            String action = "Write the value after the key, and check the indentation of what follows.";
            throw mistake(key, "takes one value, but has a list or settings under it", action);
        } else if (words.get(0).matches("\\d{1,4}")) {
            String item = key + "[" + Integer.parseInt(words.get(0)) + "]";
            resolve(property, item, entryOf(type), words.subList(1, words.size()));
        } else {
            String action = "Start each entry with '-' in YAML, or number them from 0, as in " + example(key, type);
            throw mistake(key, "is a list, but is written as a map", action + ".");
        }
    }

    private void assign(Property property, String key, ResolvableType type) {
        boolean isGroup = entryOf(type).toClass().isRecord();
        Property other = inForce.get(key);
        if (isGroup && !property.text().isBlank()) {
            String action = "Put the value in a setting under it, such as " + example(key, type)
                    + ". In YAML a colon needs a blank after it.";
            throw mistake(key, "is a group of settings, but has a value of its own", action);
        } else if (other != null
                && other.rank() == property.rank()
                && !clean(other.text()).equals(clean(property.text()))) {
            String action = "Remove one of the two. Letter case, '-' and '_' make no difference to a key or a name.";
            throw mistake(
                    key, "is set again, in another spelling and to another value (" + other.origin() + ")", action);
        }
        // An empty list overrides the lists below it, but an empty group changes nothing.
        if ((type.toClass() == List.class || !isGroup) && (other == null || property.rank() < other.rank())) {
            inForce.put(key, property);
        }
    }

    private void resolveInMap(Property property, String key, ResolvableType entry, List<String> words) {
        Set<String> settings = settingsOf(entry.toClass()).keySet();
        int count = property.variable() ? wordsOfName(key, words, settings) : 1;
        String typed = String.join("-", words.subList(0, count));
        Optional<String> known = knownAs(key, typed, property.variable());
        String name = known.orElse(typed);
        int last = words.size() - 1;
        boolean noSettingFollows = !property.variable()
                && last > 0
                && meantBy(words.get(1), settings).isEmpty();
        if (!NAME.matcher(name).matches()) {
            String action = "Use a name with a letter or a digit in it, and with no brackets or control characters.";
            throw mistake(key, "has an entry named " + SettingText.quote(name) + ", which cannot be a name", action);
        } else if (last == 0
                && !property.text().isBlank()
                && meantBy(name, settings).isPresent()) {
            String action = "Indent it under a name, as in " + key + ".<name>." + name + ".";
            throw mistake(key, "has the setting " + name + " where a name belongs", action);
        } else if (noSettingFollows && name.equals("0")) {
            String action = "Drop the '-' and make the name the key, as in " + key + ".<name>.max-concurrent.";
            throw mistake(key, "is written as a list, but is a map by name", action);
        } else if (noSettingFollows && meantBy(words.get(last), settings).isPresent()) {
            // A dotted name cannot be told from a block that is indented too far, so neither is guessed at.
            String dotted = String.join(".", words.subList(0, last));
            String action =
                    "If that is the name, write it in brackets: \"[" + dotted + "]\". Otherwise mend the indentation.";
            throw mistake(
                    key, "has an entry " + SettingText.quote(dotted) + ", with a dot or a level too many", action);
        }
        resolve(property, SettingSchema.entryKey(key, name), entry, words.subList(count, words.size()));
        if (known.isEmpty()) {
            names.computeIfAbsent(key, unused -> new LinkedHashMap<>())
                    .computeIfAbsent(withoutPunctuation(name), unused -> new ArrayList<>())
                    .add(name);
        }
    }

    /**
     * How many of a variable's words are the name. {@code POWER_OUTAGE_MAX_CONCURRENT} can be read in two ways, and a
     * misspelt setting in none, so this takes the likeliest reading.
     */
    private int wordsOfName(String map, List<String> words, Set<String> settings) {
        IntFunction<String> rest = count -> String.join("", words.subList(count, words.size()));
        IntPredicate known = count ->
                knownAs(map, String.join("", words.subList(0, count)), true).isPresent();
        IntPredicate setting = count -> meantBy(rest.apply(count), settings).isPresent();
        IntPredicate misspelt = count -> nearest(rest.apply(count), settings).isPresent();
        return Stream.of(known.and(setting), setting, known.and(misspelt), misspelt, known)
                .flatMapToInt(reading -> IntStream.rangeClosed(1, words.size()).filter(reading))
                .findFirst()
                .orElse(1);
    }

    private void resolveInRecord(Property property, String key, Class<?> record, List<String> words) {
        var settings = settingsOf(record);
        int mostWords = property.variable() ? words.size() : 1;
        for (int count = mostWords; count > 0; count--) {
            String setting = meantBy(String.join("", words.subList(0, count)), settings.keySet())
                    .orElse("");
            RecordComponent found = settings.get(setting);
            ResolvableType type = found == null ? null : ResolvableType.forType(found.getGenericType());
            if (type != null
                    && (count == mostWords
                            || type.hasGenerics()
                            || type.toClass().isRecord())) {
                resolve(property, key + "." + setting, type, words.subList(count, words.size()));
                return;
            }
        }
        Optional<String> nearest = IntStream.iterate(words.size(), count -> count > 0, count -> count - 1)
                .mapToObj(count -> nearest(String.join("", words.subList(0, count)), settings.keySet()))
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

    /** The type of a map's or a list's entries. Any other type is its own. */
    private static ResolvableType entryOf(ResolvableType type) {
        return type.hasGenerics() ? type.getGeneric(type.getGenerics().length - 1) : type;
    }

    /** The first key under this one that takes a value. */
    private static String example(String key, ResolvableType type) {
        String entry = shown(key) + (type.toClass() == Map.class ? ".<name>" : type.hasGenerics() ? "[0]" : "");
        Class<?> held = entryOf(type).toClass();
        return held.isRecord()
                ? entry + "." + settingsOf(held).keySet().iterator().next()
                : entry;
    }

    private LimiterSetupException mistake(String key, String problem, String action) {
        return new LimiterSetupException(subject(key) + " " + problem + ".", action);
    }
}
