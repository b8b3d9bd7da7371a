package io.github.concurrencylimiter.internal.call;

import io.github.concurrencylimiter.internal.gate.CallOptions;
import io.github.concurrencylimiter.internal.gate.LimitRule.Ending;
import io.github.concurrencylimiter.internal.gate.Loan;
import io.github.concurrencylimiter.internal.gate.Waiter;
import io.github.concurrencylimiter.internal.support.StackSpace;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** Permits that a call took from the gate. They go back on its first close, or through its loan if it has one. */
final class GatePermit extends CallPermit {

    private static final int OPEN = 0;
    private static final int HAS_LOAN = 1;
    private static final int CLOSED = 2;

    private static final AtomicIntegerFieldUpdater<GatePermit> STATE =
            AtomicIntegerFieldUpdater.newUpdater(GatePermit.class, "state");
    private static final AtomicReferenceFieldUpdater<GatePermit, @Nullable Loan> LOAN =
            AtomicReferenceFieldUpdater.newUpdater(GatePermit.class, Loan.class, "loan");

    private final Holders holders;
    private final CallOptions options;
    private final int permits;
    private final @Nullable Waiter waiter;
    private final @Nullable Holding holding;

    private volatile int state;

    /** Made on demand, before the state says so. */
    private volatile @Nullable Loan loan;

    /** For a call that took the lock-free path. */
    GatePermit(Holders holders, CallOptions options, int permits, @Nullable Holding holding) {
        this(holders, options, permits, null, holding);
    }

    GatePermit(Holders holders, Waiter waiter, @Nullable Holding holding) {
        this(holders, waiter.options(), waiter.permits(), waiter, holding);
    }

    private GatePermit(
            Holders holders, CallOptions options, int permits, @Nullable Waiter waiter, @Nullable Holding holding) {
        this.holders = holders;
        this.options = options;
        this.permits = permits;
        this.waiter = waiter;
        this.holding = holding;
    }

    Waiter receipt() {
        return Objects.requireNonNull(waiter);
    }

    @Override
    CallOptions options() {
        return options;
    }

    @Override
    List<Loan> loans() {
        if (state == OPEN) {
            LOAN.compareAndSet(this, null, new Loan(holders.gate.id(), permits, options.key(), waiter));
            STATE.compareAndSet(this, OPEN, HAS_LOAN);
        }
        return state == HAS_LOAN ? List.of(Objects.requireNonNull(loan)) : List.of();
    }

    @Override
    void close(Ending ending) {
        // First, so that a close which overflows the stack leaves the permit open, to be closed further up.
        StackSpace.requireForLock();
        int before = STATE.getAndSet(this, CLOSED);
        if (before == OPEN) {
            giveBack(ending);
        } else if (before == HAS_LOAN) {
            Objects.requireNonNull(loan).end(this, ending);
        }
    }

    @Override
    public void giveBack(Ending ending) {
        holders.remove(holding);
        if (waiter == null) {
            holders.gate.leave(permits);
        } else {
            holders.gate.leave(waiter, ending);
        }
    }

    @Override
    public String toString() {
        return "Permit of limiter '" + holders.gate.name() + "'";
    }
}
