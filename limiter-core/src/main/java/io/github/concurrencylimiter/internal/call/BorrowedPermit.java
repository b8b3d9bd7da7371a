package io.github.concurrencylimiter.internal.call;

import io.github.concurrencylimiter.internal.gate.CallOptions;
import io.github.concurrencylimiter.internal.gate.Gate;
import io.github.concurrencylimiter.internal.gate.Key;
import io.github.concurrencylimiter.internal.gate.LimitRule.Ending;
import io.github.concurrencylimiter.internal.gate.Loan;
import io.github.concurrencylimiter.internal.gate.Waiter;
import io.github.concurrencylimiter.internal.gate.Waiter.Patience;
import io.github.concurrencylimiter.internal.support.StackSpace;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The permit of a nested call: its lender's, and what it needs beyond that. Whoever makes it asks the gate for each
 * {@linkplain #nextNeed need} in turn, and closes it if one is refused.
 */
final class BorrowedPermit extends CallPermit {

    /**
     * What to ask of the gate. The call may wait for a share, but never for more permits, which others may hold while they
     * wait for its own.
     *
     * @param heldKeys those whose shares the calls around it hold
     */
    record Need(CallOptions options, Patience patience, List<Key> heldKeys) {

        <W extends Waiter> W askedBy(W waiter) {
            waiter.setHeldKeys(heldKeys);
            return waiter;
        }
    }

    private final Gate gate;
    private final CallOptions options;
    private final Loan loan;
    private final long borrowedAt;
    private final AtomicBoolean closed = new AtomicBoolean();

    private @Nullable GatePermit shareOfKey;
    private @Nullable GatePermit extraWeight;

    /** The lender has been lent to this call. */
    BorrowedPermit(Gate gate, CallOptions options, Loan lender) {
        this.gate = gate;
        this.options = options;
        this.loan = new Loan(lender, options.key());
        this.borrowedAt = gate.now();
    }

    /** Null once the call may run. It runs the user's code for keys, which may throw. */
    @Nullable
    Need nextNeed(Scope scope, long maxWaitNanos) {
        if (extraWeight != null) {
            return null;
        }
        int permits = gate.permitsFor(options);
        Key key = options.key();
        int lackingInShare = key == null || shareOfKey != null ? 0 : permits - loan.permitsOf(key);
        if (lackingInShare > 0) {
            CallOptions share = options.withWeight(lackingInShare).withMaxWaitNanos(maxWaitNanos);
            return new Need(share, Patience.KEY_ONLY, maxWaitNanos > 0 ? keysHeldIn(scope) : List.of());
        }
        int lacking = permits - loan.permits();
        return lacking > 0
                ? new Need(options.withKey(null).withWeight(lacking), Patience.AHEAD_OF_QUEUE, List.of())
                : null;
    }

    /** Not only the lender's: a call further out waits for this one too, even if it has lent its permit to another. */
    private List<Key> keysHeldIn(Scope scope) {
        List<Key> keys = new ArrayList<>();
        loan.addKeysTo(keys);
        for (Loan around : scope.loans) {
            if (around.isOf(gate.id()) && !around.hasEnded()) {
                around.addKeysTo(keys);
            }
        }
        return keys;
    }

    void add(GatePermit part) {
        if (part.options().hasKey()) {
            shareOfKey = part;
        } else {
            extraWeight = part;
        }
        loan.add(part.receipt());
    }

    @Override
    CallOptions options() {
        return options;
    }

    @Override
    List<Loan> loans() {
        return List.of(loan);
    }

    @Override
    void close(Ending ending) {
        StackSpace.requireForLock();
        if (closed.getAndSet(true)) {
            return;
        }
        try {
            if (ending == Ending.OVERLOADED) {
                loan.reportOverload(gate, borrowedAt);
            }
        } finally {
            loan.end(this, ending);
        }
    }

    @Override
    public void giveBack(Ending ending) {
        // The limit rule hears how the work went from the chain's first call, and must not hear it twice.
        if (extraWeight != null) {
            extraWeight.giveBack(Ending.FAILED);
        }
        if (shareOfKey != null) {
            shareOfKey.giveBack(Ending.FAILED);
        }
    }

    @Override
    public String toString() {
        return "Borrowed permit of limiter '" + gate.name() + "'";
    }
}
