package io.github.concurrencylimiter.spring.expression;

import java.util.List;
import java.util.Map;

/**
 * What an expression may name with {@code #}. Their values are given in an array.
 *
 * @param positions for each name, its place in that array
 * @param types for each place, its declared type
 * @param choices what to tell someone who named something else
 */
public record Variables(Map<String, Integer> positions, List<Class<?>> types, String choices) {}
