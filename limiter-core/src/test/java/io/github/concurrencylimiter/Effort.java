package io.github.concurrencylimiter;

/** How hard the proofs try: briefly in an ordinary build, and at length under {@code -Plong}. */
final class Effort {

    private Effort() {}

    static <T> T of(T ordinary, T longRun) {
        return System.getProperty("long") == null ? ordinary : longRun;
    }
}
