package io.github.concurrencylimiter.internal.gate;

import java.util.function.LongSupplier;

/** The limit is what the user set. */
public final class FixedLimit implements LimitRule {

    /** Reading a real clock would cost more than the rest of a call, and this rule ignores the time. */
    public static final LongSupplier NO_CLOCK = () -> 0;

    private int limit;

    @Override
    public int limit() {
        return limit;
    }

    @Override
    public void setMax(int max) {
        limit = max;
    }

    @Override
    public boolean isFixed() {
        return true;
    }

    @Override
    public void onArrival(long now, int running, int weight) {}

    @Override
    public void onFinished(long admittedAt, long now, int running, int permits, Ending ending) {}
}
