package io.github.concurrencylimiter.internal.call;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.internal.gate.Gate;
import io.github.concurrencylimiter.internal.gate.Key;
import io.github.concurrencylimiter.internal.gate.LimitRule.Ending;
import io.github.concurrencylimiter.internal.gate.Loan;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The scopes that each thread has entered. Only the thread itself changes its state.
 *
 * <p>That state is an array, which holds nothing but the JDK's types while the thread is in no scope. An idle thread
 * therefore keeps no class loader alive.
 *
 * <p>A blocking call on a thread with no scope is the <em>base call</em>. It only leaves a mark of three numbers, and so
 * allocates nothing. Its loan is made when something inside it asks.
 */
public final class ThreadScopes {

    // The places in a thread's state.
    private static final int MARK = 0;
    private static final int INNERMOST = 1;
    private static final int BASE_KEY = 2;
    private static final int BASE_LOAN = 3;

    // The places in its mark. No gate has the id zero.
    private static final int GATE_ID = 0;
    private static final int PERMITS = 1;
    private static final int PRIORITY = 2;
    private static final int FRAMES_MADE = 3;

    private static final Priority[] PRIORITIES = Priority.values();

    private static final ThreadLocal<@Nullable Object[]> STATE =
            ThreadLocal.withInitial(() -> new @Nullable Object[] {new long[4], null, null, null});

    private ThreadScopes() {}

    /** One addition to a thread's scope. Another thread may close it, and its own thread then unlinks it later. */
    private static final class Frame implements CallScope.Entry {
        final Thread thread = Thread.currentThread();
        final int poolDepth = PoolStack.ofThisThread().depth();
        final long number;
        final @Nullable CallContext context;
        final List<Loan> loans;

        @Nullable
        Frame outer;

        volatile boolean closed;

        Frame(long number, @Nullable CallContext context, List<Loan> loans) {
            this.number = number;
            this.context = context;
            this.loans = loans;
        }

        boolean isOver() {
            return closed
                    || (context == null && (loans.isEmpty() || loans.get(0).hasEnded()));
        }

        @Override
        public void close() {
            closed = true;
            if (thread == Thread.currentThread()) {
                innermost(STATE.get());
            }
        }
    }

    static CallScope.Entry enter(@Nullable CallContext context, List<Loan> loans) {
        @Nullable Object[] state = STATE.get();
        Frame frame = new Frame(++mark(state)[FRAMES_MADE], context, loans);
        frame.outer = innermost(state);
        state[INNERMOST] = frame;
        return frame;
    }

    public static CallScope.Entry lend(Permit permit) {
        return enter(null, CallPermit.of(permit).loans());
    }

    public static CallScope.Entry beginTask() {
        @Nullable Object[] state = STATE.get();
        Thread thread = Thread.currentThread();
        long before = mark(state)[FRAMES_MADE];
        AtomicBoolean ended = new AtomicBoolean();
        return () -> {
            if (thread == Thread.currentThread() && !ended.getAndSet(true)) {
                endLendingAfter(before, state);
            }
        };
    }

    private static void endLendingAfter(long number, @Nullable Object[] state) {
        for (Frame frame = innermost(state); frame != null && frame.number > number; frame = outerOf(frame)) {
            if (frame.context == null) {
                frame.close();
            }
        }
    }

    public static CallContext context() {
        @Nullable Object[] state = STATE.get();
        return isIdle(state) ? CallContext.empty() : contextOf(state, PoolStack.ofThisThread());
    }

    private static CallContext contextOf(@Nullable Object[] state, PoolStack stack) {
        for (Frame frame = innermost(state); frame != null; frame = outerOf(frame)) {
            if (frame.context != null && frame.poolDepth >= stack.depth()) {
                return frame.context;
            }
        }
        long[] mark = mark(state);
        return mark[GATE_ID] == 0 || stack.hidesBaseCall()
                ? CallContext.empty()
                : CallContext.empty().withPriority(PRIORITIES[(int) mark[PRIORITY]]);
    }

    public static Scope current() {
        @Nullable Object[] state = STATE.get();
        if (innermost(state) == null && isIdle(state)) {
            return Scope.EMPTY;
        }
        PoolStack stack = PoolStack.ofThisThread();
        List<Loan> loans = new ArrayList<>(2);
        for (Frame frame = innermost(state); frame != null; frame = outerOf(frame)) {
            if (frame.poolDepth >= stack.depth()) {
                loans.addAll(frame.loans);
            }
        }
        Loan base = stack.hidesBaseCall() ? null : baseLoan(state);
        if (base != null) {
            loans.add(base);
        }
        return new Scope(contextOf(state, stack), loans.size() > 1 ? Scope.distinctAndOpen(loans) : loans);
    }

    /** Whether a call on this gate is below a task that this thread runs for its pool, and cannot end before that task. */
    static boolean hasBuriedHolder(Gate gate) {
        @Nullable Object[] state = STATE.get();
        PoolStack stack = isIdle(state) ? PoolStack.FLAT : PoolStack.ofThisThread();
        for (Frame frame = innermost(state); frame != null && stack.depth() > 0; frame = outerOf(frame)) {
            if (frame.poolDepth < stack.depth() && new Scope(CallContext.empty(), frame.loans).isInside(gate)) {
                return true;
            }
        }
        return stack.hidesBaseCall() && mark(state)[GATE_ID] == gate.id();
    }

    static @Nullable Object[] state() {
        return STATE.get();
    }

    /** Whether the thread is in no scope, so that a blocking call would be the base call. */
    static boolean isIdle(@Nullable Object[] state) {
        return state[INNERMOST] == null && mark(state)[GATE_ID] == 0;
    }

    @SuppressWarnings("EnumOrdinal") // It never leaves this class.
    static void beginBaseCall(@Nullable Object[] state, Gate gate, int permits, Priority priority) {
        long[] mark = mark(state);
        mark[GATE_ID] = gate.id();
        mark[PERMITS] = permits;
        mark[PRIORITY] = priority.ordinal();
    }

    static void setBaseKey(@Nullable Object[] state, @Nullable Key key) {
        state[BASE_KEY] = key;
    }

    /** Returns whether a loan was made of the call's permits, which must then go back through {@link #endBaseLoan}. */
    static boolean endBaseCall(@Nullable Object[] state) {
        mark(state)[GATE_ID] = 0;
        return state[BASE_LOAN] != null;
    }

    static void endBaseLoan(@Nullable Object[] state, Loan.Owner owner) {
        Loan loan = (Loan) Objects.requireNonNull(state[BASE_LOAN]);
        state[BASE_LOAN] = null;
        loan.end(owner, Ending.SUCCEEDED);
    }

    private static @Nullable Loan baseLoan(@Nullable Object[] state) {
        long[] mark = mark(state);
        if (mark[GATE_ID] != 0 && state[BASE_LOAN] == null) {
            state[BASE_LOAN] = new Loan(mark[GATE_ID], (int) mark[PERMITS], (Key) state[BASE_KEY], null);
        }
        return (Loan) state[BASE_LOAN];
    }

    @SuppressWarnings("NullAway") // That place is never null.
    private static long[] mark(@Nullable Object[] state) {
        return (long[]) state[MARK];
    }

    private static @Nullable Frame innermost(@Nullable Object[] state) {
        Frame first = (Frame) state[INNERMOST];
        if (first != null && first.isOver()) {
            first = outerOf(first);
            state[INNERMOST] = first;
        }
        return first;
    }

    /** Unlinks the frames in between that are over. */
    private static @Nullable Frame outerOf(Frame frame) {
        Frame outer = frame.outer;
        while (outer != null && outer.isOver()) {
            outer = outer.outer;
        }
        frame.outer = outer;
        return outer;
    }
}
