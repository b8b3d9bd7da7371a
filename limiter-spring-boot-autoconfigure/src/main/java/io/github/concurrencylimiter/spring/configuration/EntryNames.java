package io.github.concurrencylimiter.spring.configuration;

import io.github.concurrencylimiter.spring.support.LimiterNames;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The names under {@code instances} or {@code executors}, each in the spelling in which it was first seen. */
final class EntryNames {

    private final Map<String, String> byCanonicalName = new LinkedHashMap<>();

    Collection<String> all() {
        return byCanonicalName.values();
    }

    /** The spelling to report for this name. */
    String spellingOf(String name, boolean variable) {
        Optional<String> known = variable
                ? LimiterNames.meantBy(name, all())
                : Optional.ofNullable(byCanonicalName.get(LimiterNames.canonical(name)));
        return known.orElse(name);
    }

    void add(String name) {
        byCanonicalName.putIfAbsent(LimiterNames.canonical(name), name);
    }

    /**
     * How many of a variable's words are the name. {@code POWER_OUTAGE_MAX_CONCURRENT} can be read in two ways, and a
     * misspelt setting in none, so this takes the likeliest reading.
     */
    int wordsOfName(List<String> words, Collection<String> settings) {
        List<String> uniformSettings =
                settings.stream().map(LimiterNames::uniform).toList();
        IntPredicate knownName = count -> LimiterNames.meantBy(String.join("", words.subList(0, count)), all())
                .isPresent();
        IntPredicate setting = count -> uniformSettings.contains(after(words, count));
        IntPredicate misspeltSetting =
                count -> LimiterNames.nearest(after(words, count), settings).isPresent();
        return List.of(knownName.and(setting), setting, knownName.and(misspeltSetting), misspeltSetting, knownName)
                .stream()
                .flatMapToInt(reading -> IntStream.rangeClosed(1, words.size()).filter(reading))
                .findFirst()
                .orElse(1);
    }

    private static String after(List<String> words, int count) {
        return LimiterNames.uniform(String.join("", words.subList(count, words.size())));
    }
}
