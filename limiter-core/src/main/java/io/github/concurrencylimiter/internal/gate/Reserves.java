package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.Priority;

/** The last free permits, which only important calls may take. */
public record Reserves(int forHigh, int forNormal) {

    public static final Reserves NONE = new Reserves(0, 0);

    public long total() {
        return (long) forHigh + forNormal;
    }

    /** For a message: the first reserve that is set. */
    String stated() {
        return forHigh > 0 ? "reserve(HIGH) is " + forHigh : "reserve(NORMAL) is " + forNormal;
    }

    /** How many permits a call of this priority must leave free. */
    int withheldFrom(Priority priority) {
        if (priority == Priority.NORMAL) {
            return forHigh;
        }
        return priority == Priority.HIGH ? 0 : forHigh + forNormal;
    }
}
