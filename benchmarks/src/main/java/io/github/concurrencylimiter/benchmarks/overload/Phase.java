package io.github.concurrencylimiter.benchmarks.overload;

/**
 * A stretch of time in which the backend and the load stay the same. The backend serves so many calls at once, and
 * queues the rest in order of arrival.
 *
 * @param rate calls a second, which arrive at random whatever becomes of earlier ones
 * @param burst how many calls arrive together
 */
record Phase(String name, int servers, Work work, double rate, int burst, Detour detour) {

    Phase(String name, int servers, Work work, double rate) {
        this(name, servers, work, rate, 1, new Detour(0, 0, false));
    }

    /** A share of the calls that end after a fixed time without using a server. They are no part of goodput. */
    record Detour(double share, double millis, boolean fails) {}

    Phase inBurstsOf(int calls) {
        return new Phase(name, servers, work, rate, calls, detour);
    }

    Phase failing(double share, double afterMillis) {
        return new Phase(name, servers, work, rate, burst, new Detour(share, afterMillis, true));
    }

    Phase cached(double share) {
        return new Phase(name, servers, work, rate, burst, new Detour(share, 0.01, false));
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
