package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the public value classes, whose constructors only the root package can reach. */
public interface Reports {

    /** Stands for a count of all JVMs' calls that is not known, or does not apply. */
    int NO_CLUSTER_COUNT = -1;

    /** How full a gate is. */
    record Load(Settings settings, int running, int waiting, int clusterRunning) {}

    /** What a gate has counted since it was made. */
    record Totals(
            long admitted,
            long cancelled,
            long wouldReject,
            Map<Reason, Long> rejectedByReason,
            Map<Priority, Long> rejectedByPriority) {}

    /** The permits that were reserved for priorities above the call's are {@code withheld}. */
    Rejection rejection(
            String name,
            Reason reason,
            @Nullable Object key,
            Priority priority,
            int withheld,
            long waitedNanos,
            Load load);

    LimiterStats stats(Load load, int peakRunning, Totals totals);
}
