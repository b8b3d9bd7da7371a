package io.github.concurrencylimiter.spring.settings;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.StringUtils;

/**
 * One {@code concurrency-limiter} property, as somebody wrote it. Boot's view would drop characters from names, take two
 * spellings of a name for two entries, and pass over unknown variables and system properties.
 *
 * @param words the parts of its key, after the prefix
 * @param variable whether {@code _} parted them, so that one name or setting may span several words
 * @param text its value, with placeholders not yet resolved
 * @param rank of its source; a lower one overrides a higher one
 */
record Property(List<String> words, boolean variable, String text, int rank, Origin origin) {

    // The first key of a file may come after a byte order mark.
    private static final Pattern KEY = Pattern.compile("(?is)\\W*concurrency[^a-z\\d.]*limiter[^a-z\\d.]*\\.(.*)");
    private static final Pattern VARIABLE = Pattern.compile("concurrency[-.]?limiter([.\\[].+)");
    private static final Pattern WORD = Pattern.compile("\\[([^]]*)]|[^.\\[]+");
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^:}$]+)");

    /** The keys that the placeholders in a text refer to. */
    static List<String> placeholdersIn(String text) {
        return PLACEHOLDER.matcher(text).results().map(name -> name.group(1)).toList();
    }

    /** The sources, the overriding ones first, with each composite one taken apart. */
    static Stream<ConfigurationPropertySource> flatten(Iterable<PropertySource<?>> sources) {
        return StreamSupport.stream(ConfigurationPropertySources.from(sources).spliterator(), false)
                .flatMap(source -> source.getUnderlyingSource() instanceof CompositePropertySource composite
                        ? flatten(composite.getPropertySources())
                        : Stream.of(source));
    }

    /** Ours, in a source that can list its properties. */
    static List<Property> listedIn(ConfigurationPropertySource source, int rank) {
        List<Property> found = new ArrayList<>();
        if (source instanceof IterableConfigurationPropertySource names
                && source.getUnderlyingSource() instanceof EnumerablePropertySource<?> raw) {
            for (String key : raw.getPropertyNames()) {
                Matcher ours = KEY.matcher(key);
                if (ours.matches()) {
                    Origin origin = PropertySourceOrigin.get(raw, key);
                    found.add(new Property(wordsOf(ours), false, textOf(raw.getProperty(key)), rank, origin));
                }
            }
            if (raw instanceof SystemEnvironmentPropertySource) {
                // Only Boot's view knows the application's environment prefix. It shows the dotted keys again.
                for (ConfigurationPropertyName name : names) {
                    Matcher ours = VARIABLE.matcher(name.toString());
                    var variable = ours.matches() ? source.getConfigurationProperty(name) : null;
                    if (variable != null
                            && variable.getOrigin() instanceof PropertySourceOrigin origin
                            && !KEY.matcher(origin.getPropertyName()).matches()) {
                        found.add(new Property(wordsOf(ours), true, textOf(variable.getValue()), rank, origin));
                    }
                }
            }
        }
        return found;
    }

    private static List<String> wordsOf(Matcher key) {
        return WORD.matcher(key.group(1))
                .results()
                .map(word -> word.group(word.group(1) == null ? 0 : 1).strip())
                .toList();
    }

    private static String textOf(@Nullable Object value) {
        if (value instanceof Collection<?> items) {
            return StringUtils.collectionToCommaDelimitedString(items);
        }
        return value == null || value.equals(Map.of()) ? "" : value.toString();
    }
}
