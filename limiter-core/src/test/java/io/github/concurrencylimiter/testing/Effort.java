package io.github.concurrencylimiter.testing;

/** How hard the proofs try: briefly in an ordinary build, and at length under {@code -Plong}. */
public final class Effort {

    private Effort() {}

    public static <T> T of(T ordinary, T longRun) {
        return System.getProperty("long") == null ? ordinary : longRun;
    }
}
