package io.github.concurrencylimiter.internal.call;

import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.internal.gate.CallOptions;
import io.github.concurrencylimiter.internal.gate.LimitRule.Ending;
import io.github.concurrencylimiter.internal.gate.Loan;
import java.util.List;
import java.util.Objects;

/** A call's permit, whether it is its own or borrowed. */
abstract sealed class CallPermit implements Permit, Admission, Loan.Owner permits GatePermit, BorrowedPermit {

    static CallPermit of(Permit permit) {
        if (Objects.requireNonNull(permit, "permit") instanceof CallPermit own) {
            return own;
        }
        throw new IllegalArgumentException("Only a permit that a limiter gave can be lent, and this is " + permit);
    }

    abstract CallOptions options();

    /** What the calls inside this one may borrow: one loan, or perhaps none once it is closed. */
    abstract List<Loan> loans();

    /** Only the first call does anything. */
    abstract void close(Ending ending);

    @Override
    public final void close() {
        close(Ending.SUCCEEDED);
    }

    @Override
    public final void closeAsFailed() {
        close(Ending.FAILED);
    }

    @Override
    public final void closeAsOverloaded() {
        close(Ending.OVERLOADED);
    }
}
