package io.github.concurrencylimiter;

import java.util.function.LongSupplier;
import org.jspecify.annotations.NullMarked;

/**
 * A call through a real limiter's gate that needs no thread and no timer, so that a simulation can supply the time. It
 * lives in the limiter's package to reach what users cannot.
 */
@NullMarked
public abstract class VirtualTimeCall extends Waiter {

    private final Gate gate;

    protected VirtualTimeCall(ConcurrencyLimiter limiter) {
        super(null, Patience.WAITS);
        this.gate = ((GateLimiter) limiter).gate;
    }

    /** Builds a limiter whose adaptive limit reads the given nanoseconds. */
    public static ConcurrencyLimiter build(ConcurrencyLimiter.Builder settings, LongSupplier clock) {
        return ((LimiterBuilder) settings).clock(clock).build();
    }

    /** Hears the outcome, once. */
    protected abstract void decided(boolean admitted);

    /** Asks for a permit, and tells whether the call now waits for it. */
    public final boolean enter() {
        if (gate.enter(this)) {
            wake();
        }
        return !isDecided();
    }

    /** Does what the timer would, if the call still waits. */
    public final void timeOut() {
        if (!isDecided()) {
            gate.giveUp(this, Rejection.Reason.TIMEOUT);
        }
    }

    public final void leave(boolean failed) {
        gate.leave(this, failed);
    }

    @Override
    final void wake() {
        decided(isAdmitted());
    }
}
