package io.github.concurrencylimiter;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** The totals of rejected and cancelled calls. Admitted calls need no counter: {@link Slots} has their total. */
final class Counters {

    private final AtomicLongArray rejected = new AtomicLongArray(Rejection.Reason.values().length);
    private final AtomicLong cancelled = new AtomicLong();

    void countRejected(Rejection.Reason reason) {
        rejected.getAndIncrement(indexOf(reason));
    }

    void countCancelled() {
        cancelled.getAndIncrement();
    }

    LimiterStats stats(Settings settings, int running, int waiting, long admitted) {
        long[] rejectedByReason = new long[rejected.length()];
        Arrays.setAll(rejectedByReason, rejected::get);
        return new LimiterStats(settings, running, waiting, admitted, cancelled.get(), rejectedByReason);
    }

    @SuppressWarnings("EnumOrdinal") // The index never leaves this JVM.
    static int indexOf(Rejection.Reason reason) {
        return reason.ordinal();
    }
}
