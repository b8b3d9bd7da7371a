package io.github.concurrencylimiter.benchmarks.overload;

import java.util.List;

/**
 * What a limiter is put through.
 *
 * @param settleSeconds the start of each phase, which its figures leave out
 * @param patienceMillis when a client leaves, without telling anyone
 * @param clients how many limiters share the load and the backend; each starts a little after the last
 * @param clockSkewMillis how far each client's clock is ahead of the last one's
 * @param floor an adaptive limit's {@code min-concurrent}
 */
record Scenario(
        String name,
        int phaseSeconds,
        int settleSeconds,
        int patienceMillis,
        Queue queue,
        int clients,
        int clockSkewMillis,
        int floor,
        List<Phase> phases) {

    static Scenario of(String name, Phase... phases) {
        return new Scenario(name, 120, 10, 200, Queue.newestFirst(150), 1, 0, 1, List.of(phases));
    }

    int secondsOf(Phase phase) {
        return phase.seconds() > 0 ? phase.seconds() : phaseSeconds;
    }

    Scenario lasting(int seconds, int settling) {
        return new Scenario(name, seconds, settling, patienceMillis, queue, clients, clockSkewMillis, floor, phases);
    }

    Scenario withPatience(int millis, Queue waiting) {
        return new Scenario(
                name, phaseSeconds, settleSeconds, millis, waiting, clients, clockSkewMillis, floor, phases);
    }

    Scenario with(Queue waiting) {
        return withPatience(patienceMillis, waiting);
    }

    Scenario withFloor(int min) {
        return new Scenario(
                name, phaseSeconds, settleSeconds, patienceMillis, queue, clients, clockSkewMillis, min, phases);
    }

    Scenario sharedBy(int limiters, int skewMillis) {
        return new Scenario(
                name, phaseSeconds, settleSeconds, patienceMillis, queue, limiters, skewMillis, floor, phases);
    }
}
