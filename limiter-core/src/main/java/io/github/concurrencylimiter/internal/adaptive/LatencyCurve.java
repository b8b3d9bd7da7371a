package io.github.concurrencylimiter.internal.adaptive;

import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The latency of recent calls, by how many permits were held when each was admitted.
 *
 * <p>When a queue grows, each call waits for those before it, so latency rises in proportion to the calls at once. When
 * calls become slower for another reason they pile up too, but the first of them is already as slow as the last.
 */
final class LatencyCurve {

    /** Each level has half as many calls at once again as the one below. */
    private static final double LEVEL = Math.log(1.5);
    /** One sudden change can make two rises in a row, with a level between them that has calls from both sides. */
    private static final int RISES_IN_A_ROW = 3;
    /** A queue adds {@link #LEVEL} to the slowdown at each level. These leave room for chance and for the call's own work. */
    private static final double LEAST_RISE = 0.16;

    private static final double MOST_RISE = 0.81;
    /** With fewer, one odd call would decide. */
    private static final int FEWEST_CALLS = 6;

    private record Level(Latencies latencies, long lastEnd) {}

    private final NavigableMap<Integer, Level> levels = new TreeMap<>();

    void add(long now, Sample call) {
        if (call.nanos() >= Latencies.CACHE_HIT_NANOS) {
            // Without its own weight, or heavy calls that are slower than light ones would look like a queue.
            int level = (int) (Math.log(call.running() - call.permits() + 1.0) / LEVEL);
            Latencies calls = at(level);
            calls.add(call.nanos());
            levels.put(level, new Level(calls, now));
        }
    }

    /** Forgets the levels at which no call has ended since then. */
    void forgetBefore(long time) {
        levels.values().removeIf(level -> level.lastEnd() < time);
    }

    /** The calls from which latency has risen in proportion, up to the highest level or the one below. Null if none. */
    @Nullable
    Latencies footOfQueue() {
        return levels.descendingKeySet().stream()
                .filter(level -> at(level).count() >= FEWEST_CALLS)
                .limit(2)
                .filter(this::risesUpTo)
                .findFirst()
                .map(top -> at(top - RISES_IN_A_ROW))
                .orElse(null);
    }

    private boolean risesUpTo(int top) {
        for (int below = top - RISES_IN_A_ROW; below < top; below++) {
            double rise = at(below + 1).slowdownFrom(at(below));
            if (at(below).count() < FEWEST_CALLS || rise < LEAST_RISE || rise > MOST_RISE) {
                return false;
            }
        }
        return at(top - RISES_IN_A_ROW).isFasterThan(at(top));
    }

    private Latencies at(int level) {
        return levels.containsKey(level) ? levels.get(level).latencies() : new Latencies();
    }
}
