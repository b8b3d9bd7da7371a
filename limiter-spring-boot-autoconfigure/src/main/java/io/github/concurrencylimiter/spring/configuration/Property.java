package io.github.concurrencylimiter.spring.configuration;

import java.util.List;

/**
 * One {@code concurrency-limiter} property, as somebody wrote it.
 *
 * @param words the parts of its key, after the prefix
 * @param variable whether {@code _} parted them, so that one name or setting may span several words
 * @param text its value, with placeholders not yet resolved
 * @param rank of its source; a lower one overrides a higher one
 * @param origin where it was written, for messages
 */
record Property(List<String> words, boolean variable, String text, int rank, String origin) {}
