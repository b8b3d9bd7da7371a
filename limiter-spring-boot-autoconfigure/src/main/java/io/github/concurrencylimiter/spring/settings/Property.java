package io.github.concurrencylimiter.spring.settings;

import java.util.List;
import java.util.regex.Pattern;
import org.springframework.boot.origin.Origin;

/**
 * One {@code concurrency-limiter} property, as somebody wrote it.
 *
 * @param words the parts of its key, after the prefix
 * @param variable whether {@code _} parted them, so that one name or setting may span several words
 * @param text its value, with placeholders not yet resolved
 * @param rank of its source; a lower one overrides a higher one
 */
record Property(List<String> words, boolean variable, String text, int rank, Origin origin) {

    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^:}$]+)");

    /** The keys that the placeholders in a text refer to. */
    static List<String> placeholdersIn(String text) {
        return PLACEHOLDER.matcher(text).results().map(name -> name.group(1)).toList();
    }
}
