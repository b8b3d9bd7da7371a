package io.github.concurrencylimiter.internal.call;

import io.github.concurrencylimiter.internal.gate.CallOptions;
import io.github.concurrencylimiter.internal.gate.Gate;
import io.github.concurrencylimiter.internal.gate.Key;
import io.github.concurrencylimiter.internal.gate.LimitRule.Ending;
import io.github.concurrencylimiter.internal.gate.Loan;
import io.github.concurrencylimiter.internal.gate.Waiter.Patience;
import io.github.concurrencylimiter.internal.support.StackSpace;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The permit of a nested call: its lender's, and what it needs beyond that. Whoever makes it asks the gate for each
 * {@linkplain #nextNeed need} in turn, and closes it if one is refused.
 */
final class BorrowedPermit extends CallPermit {

    /** What to ask of the gate. The call does not wait for it, since it would hold the loan meanwhile. */
    record Need(CallOptions options, Patience patience) {}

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
    Need nextNeed() {
        if (extraWeight != null) {
            return null;
        }
        int permits = gate.permitsFor(options);
        Key key = options.key();
        int lackingInShare = key == null || shareOfKey != null ? 0 : permits - loan.permitsOf(key);
        if (lackingInShare > 0) {
            return new Need(options.withWeight(lackingInShare), Patience.KEY_ONLY);
        }
        int lacking = permits - loan.permits();
        return lacking > 0 ? new Need(options.withKey(null).withWeight(lacking), Patience.AHEAD_OF_QUEUE) : null;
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
