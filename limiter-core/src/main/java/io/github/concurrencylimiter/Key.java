package io.github.concurrencylimiter;

import org.jspecify.annotations.Nullable;

/**
 * A user's key, with its hash taken once. A key that changes, or whose {@code hashCode} throws, can then neither strand
 * its lane nor fail a release.
 */
final class Key implements Comparable<Key> {

    private final Object value;
    private final int hash;

    Key(Object value) {
        this.value = value;
        this.hash = value.hashCode();
    }

    Object value() {
        return value;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key key && hash == key.hash && value.equals(key.value);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    /** Lets a hash map stay fast when keys come from requests, as strings that were chosen to collide. */
    @Override
    public int compareTo(Key other) {
        return text().compareTo(other.text());
    }

    private String text() {
        return value instanceof String text ? text : "";
    }
}
