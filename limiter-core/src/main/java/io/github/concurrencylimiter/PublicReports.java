package io.github.concurrencylimiter;

import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.internal.gate.Reports;
import io.github.concurrencylimiter.internal.gate.Reports.Load;
import io.github.concurrencylimiter.internal.gate.Reports.Totals;
import org.jspecify.annotations.Nullable;

/** Lets the gate make the two public classes that have no public constructor. */
enum PublicReports implements Reports {
    INSTANCE;

    @Override
    public Rejection rejection(
            String name,
            Reason reason,
            @Nullable Object key,
            Priority priority,
            int withheld,
            long waitedNanos,
            Load load) {
        return new Rejection(name, reason, key, priority, withheld, waitedNanos, load);
    }

    @Override
    public LimiterStats stats(Load load, int peakRunning, Totals totals) {
        return new LimiterStats(load, peakRunning, totals);
    }
}
