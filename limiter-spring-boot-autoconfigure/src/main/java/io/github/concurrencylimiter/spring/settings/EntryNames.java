package io.github.concurrencylimiter.spring.settings;

import static io.github.concurrencylimiter.spring.settings.LimiterNames.canonical;
import static io.github.concurrencylimiter.spring.settings.LimiterNames.uniform;
import static io.github.concurrencylimiter.spring.settings.LimiterNames.withoutPunctuation;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;

/** The names under {@code instances} or {@code executors}, each in the spelling in which it was first seen. */
final class EntryNames {

    private final Map<String, String> byCanonicalName = new LinkedHashMap<>();
    private final MultiValueMap<String, String> byLettersAndDigits = new LinkedMultiValueMap<>();

    Collection<String> all() {
        return byCanonicalName.values();
    }

    /** The spelling to report for this name. */
    String spellingOf(String name, boolean variable) {
        return variable ? meantBy(name).orElse(name) : byCanonicalName.getOrDefault(canonical(name), name);
    }

    void add(String name) {
        if (byCanonicalName.putIfAbsent(canonical(name), name) == null) {
            byLettersAndDigits.add(withoutPunctuation(name), name);
        }
    }

    /**
     * How many of a variable's words are the name. {@code POWER_OUTAGE_MAX_CONCURRENT} can be read in two ways, and a
     * misspelt setting in none, so this takes the likeliest reading.
     */
    int wordsOfName(List<String> words, Collection<String> settings) {
        IntFunction<String> rest = count -> uniform(String.join("", words.subList(count, words.size())));
        IntPredicate known =
                count -> meantBy(String.join("", words.subList(0, count))).isPresent();
        IntPredicate setting = count -> SettingSchema.isAmong(rest.apply(count), settings);
        IntPredicate misspelt =
                count -> LimiterNames.nearest(rest.apply(count), settings).isPresent();
        return Stream.of(known.and(setting), setting, known.and(misspelt), misspelt, known)
                .flatMapToInt(reading -> IntStream.rangeClosed(1, words.size()).filter(reading))
                .findFirst()
                .orElse(1);
    }

    private Optional<String> meantBy(String typed) {
        return LimiterNames.meantBy(typed, byLettersAndDigits.getOrDefault(withoutPunctuation(typed), List.of()));
    }
}
