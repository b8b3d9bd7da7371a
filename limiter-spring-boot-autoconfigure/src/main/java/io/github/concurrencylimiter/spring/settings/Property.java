package io.github.concurrencylimiter.spring.settings;

import static io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.PREFIX;
import static io.github.concurrencylimiter.spring.settings.LimiterNames.uniform;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.ObjectUtils;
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

    /** Our properties in the sources that can list theirs, the overriding ones first. */
    static List<Property> listedIn(List<ConfigurationPropertySource> sources) {
        List<Property> found = new ArrayList<>();
        for (int rank = 0; rank < sources.size(); rank++) {
            if (sources.get(rank) instanceof IterableConfigurationPropertySource source
                    && source.getUnderlyingSource() instanceof EnumerablePropertySource<?> underlying) {
                for (String key : underlying.getPropertyNames()) {
                    if (isPrefix(key.substring(0, Math.max(0, key.indexOf('.'))))) {
                        found.add(dotted(underlying, key, rank));
                    }
                }
                if (underlying instanceof SystemEnvironmentPropertySource) {
                    addVariables(source, rank, found);
                }
            }
        }
        return found;
    }

    private static Property dotted(PropertySource<?> source, String key, int rank) {
        List<String> words = WORD.matcher(key)
                .results()
                .skip(1)
                .map(word -> word.group(word.group(1) == null ? 0 : 1).strip())
                .toList();
        return new Property(words, false, textOf(source.getProperty(key)), rank, PropertySourceOrigin.get(source, key));
    }

    /** Goes through Boot's view of the source, which knows the application's environment prefix. */
    private static void addVariables(IterableConfigurationPropertySource source, int rank, List<Property> found) {
        for (ConfigurationPropertyName name : source) {
            List<String> words = IntStream.range(0, name.getNumberOfElements())
                    .mapToObj(index -> name.getElement(index, Form.ORIGINAL))
                    .toList();
            for (int start = 1; start <= 2 && start < words.size(); start++) {
                ConfigurationProperty property = isPrefix(String.join("", words.subList(0, start)))
                        ? source.getConfigurationProperty(name)
                        : null;
                if (property != null) {
                    List<String> rest = words.subList(start, words.size());
                    Origin origin = Objects.requireNonNull(property.getOrigin());
                    found.add(new Property(rest, true, textOf(property.getValue()), rank, origin));
                }
            }
        }
    }

    private static boolean isPrefix(String word) {
        return word.length() >= PREFIX.length() - 1 && uniform(word).equals(uniform(PREFIX));
    }

    private static String textOf(@Nullable Object value) {
        if (value instanceof Collection<?> items) {
            return StringUtils.collectionToCommaDelimitedString(items);
        }
        return value == null || (value instanceof Map && ObjectUtils.isEmpty(value)) ? "" : value.toString();
    }
}
