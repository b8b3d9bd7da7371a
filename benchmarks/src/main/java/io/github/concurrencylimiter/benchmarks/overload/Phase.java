package io.github.concurrencylimiter.benchmarks.overload;

import io.github.concurrencylimiter.internal.gate.LimitRule.Ending;

/**
 * A stretch of time in which the backend and the load stay the same. The backend serves at most {@code servers} calls
 * at once.
 *
 * @param rate calls a second, which arrive at random whatever becomes of earlier ones
 * @param burst how many calls arrive together
 * @param seconds its length, or 0 for that of the scenario's other phases
 */
record Phase(String name, int servers, Work work, double rate, int burst, Detour detour, Quirk quirk, int seconds) {

    Phase(String name, int servers, Work work, double rate) {
        this(name, servers, work, rate, 1, new Detour(0, 0, Ending.SUCCEEDED), Quirk.NONE, 0);
    }

    /** A share of the calls that end after a fixed time without using a server. They are no part of goodput. */
    record Detour(double share, double millis, Ending ending) {}

    enum Quirk {
        /** The backend queues what it cannot serve yet, in order of arrival, and callers wait for the answer. */
        NONE,
        /** The backend serves every call at once, and a call takes the same time whichever limit admits it. */
        NEVER_QUEUES,
        /** The backend has no queue, and answers 429 while every server is busy. */
        REFUSES_WHEN_BUSY,
        /** Callers cancel as soon as they have what they want, so the limiter hears of nothing but failures. */
        CALLERS_CANCEL,
        /** A call fails when its caller's patience ends, but the backend still does the work. */
        CALLERS_TIME_OUT
    }

    Phase named(String label) {
        return new Phase(label, servers, work, rate, burst, detour, quirk, seconds);
    }

    Phase inBurstsOf(int calls) {
        return new Phase(name, servers, work, rate, calls, detour, quirk, seconds);
    }

    Phase failing(double share, double afterMillis) {
        return bypassing(share, afterMillis, Ending.FAILED);
    }

    Phase cached(double share) {
        return bypassing(share, 0.01, Ending.SUCCEEDED);
    }

    Phase bypassing(double share, double millis, Ending ending) {
        return new Phase(name, servers, work, rate, burst, new Detour(share, millis, ending), quirk, seconds);
    }

    Phase where(Quirk special) {
        return new Phase(name, servers, work, rate, burst, detour, special, seconds);
    }

    Phase lasting(int length) {
        return new Phase(name, servers, work, rate, burst, detour, quirk, length);
    }

    /** The calls a second that need a server. */
    double demand() {
        return rate * (1 - detour.share());
    }

    double capacity() {
        return work.callsPerSecond(servers);
    }

    boolean isOverloaded() {
        return demand() > capacity();
    }
}
