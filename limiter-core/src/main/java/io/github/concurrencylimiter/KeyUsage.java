package io.github.concurrencylimiter;

/**
 * How much of a limiter one key has in this JVM, as {@link ConcurrencyLimiter#topKeys} saw it.
 *
 * @param key as the call gave it. It may be a secret, such as a token.
 * @param running the permits that its calls hold: one for each, or its weight
 * @param waiting its calls in the queue
 */
public record KeyUsage(Object key, int running, int waiting) {}
