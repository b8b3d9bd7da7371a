package io.github.concurrencylimiter.internal.call;

import static java.util.Objects.requireNonNull;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.internal.gate.CallOptions;
import io.github.concurrencylimiter.internal.gate.Gate;
import io.github.concurrencylimiter.internal.gate.Loan;
import io.github.concurrencylimiter.internal.gate.Waiter;
import io.github.concurrencylimiter.internal.support.StackSpace;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A context, and the loans of the calls around some code: those of all limiters, the innermost first. */
public final class Scope implements CallScope {

    public static final Scope EMPTY = new Scope(CallContext.empty(), List.of());

    private final CallContext context;
    final List<Loan> loans;

    Scope(CallContext context, List<Loan> loans) {
        this.context = context;
        this.loans = loans;
    }

    @Override
    public CallContext context() {
        return context;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // An equal context only misses the shortcut.
    public Scope with(CallContext context) {
        return context == this.context ? this : new Scope(requireNonNull(context, "context"), loans);
    }

    @Override
    public Scope inside(Permit permit) {
        CallPermit own = CallPermit.of(permit);
        CallOptions options = own.options();
        return new Scope(
                options.hasOwnPriority() ? context.withPriority(options.priority()) : context,
                join(own.loans(), loans));
    }

    @Override
    public Scope plus(CallScope inner) {
        return new Scope(inner.context(), join(((Scope) inner).loans, loans));
    }

    @Override
    public Entry enter() {
        return ThreadScopes.enter(context, loans);
    }

    @Override
    public Entry retain(Limiter limiter) {
        Gate gate = ((LimiterView) limiter).gate();
        for (Loan loan : loans) {
            if (loan.isOf(gate.id()) && loan.tryRetain()) {
                AtomicBoolean closed = new AtomicBoolean();
                return () -> {
                    if (!closed.getAndSet(true)) {
                        loan.release();
                    }
                };
            }
        }
        throw new IllegalStateException("This scope is inside no call of limiter '" + gate.name() + "'");
    }

    /** The same context, for a call that takes a permit of its own. */
    Scope withoutLoans() {
        return loans.isEmpty() ? this : new Scope(context, List.of());
    }

    boolean isInside(Gate gate) {
        return loans.stream().anyMatch(loan -> loan.isOf(gate.id()) && !loan.hasEnded());
    }

    /** The innermost loan of this gate that was free, and is now the caller's to take back. */
    @Nullable
    Loan tryBorrow(Gate gate) {
        StackSpace.requireForCall();
        for (Loan loan : loans) {
            if (loan.isOf(gate.id()) && loan.tryLend()) {
                return loan;
            }
        }
        return null;
    }

    /** Lets a call that waits in the gate have whichever loan comes free before a permit does. */
    void offerLoansTo(Waiter waiter, Gate gate) {
        for (Loan loan : loans) {
            if (loan.isOf(gate.id())) {
                loan.offerTo(waiter, gate);
            }
        }
    }

    void forget(Waiter waiter) {
        for (Loan loan : loans) {
            loan.forget(waiter);
        }
    }

    private static List<Loan> join(List<Loan> inner, List<Loan> outer) {
        if (inner.isEmpty() || outer.isEmpty()) {
            return inner.isEmpty() ? outer : inner;
        }
        List<Loan> all = new ArrayList<>(inner);
        all.addAll(outer);
        return distinctAndOpen(all);
    }

    /** Without this, a scope that is entered again and again would grow without end. */
    static List<Loan> distinctAndOpen(List<Loan> loans) {
        List<Loan> open = new ArrayList<>(loans.size());
        for (Loan loan : new LinkedHashSet<>(loans)) {
            if (!loan.hasEnded()) {
                open.add(loan);
            }
        }
        return open;
    }

    @Override
    public String toString() {
        return "CallScope[" + context + ", inside " + loans.size() + " calls]";
    }
}
