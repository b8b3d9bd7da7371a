package io.github.concurrencylimiter;

import io.github.concurrencylimiter.Limiter.Task;
import io.github.concurrencylimiter.Waiter.Patience;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Calls that wait, run and fall back on the caller's thread. */
final class BlockingCalls {

    /** What the calls in progress on one thread hold of this limiter, for nested calls to share. */
    private static final class Held {
        boolean permit;
        final List<Key> keys = new ArrayList<>(0);
    }

    private final Gate gate;

    @SuppressWarnings("ThreadLocalUsage") // Nesting is a matter of one limiter.
    private final ThreadLocal<Held> heldByThread = ThreadLocal.withInitial(Held::new);

    BlockingCalls(Gate gate) {
        this.gate = gate;
    }

    <T extends @Nullable Object, X extends Throwable> T call(
            @Nullable Key key, Task<? extends T, X> task, Function<? super Rejection, ? extends T> fallback) throws X {
        Held held = heldByThread.get();
        if (key != null) {
            return held.keys.contains(key) ? task.call() : callAsWaiter(held, key, task, fallback);
        }
        if (held.permit) {
            return task.call();
        }
        if (!gate.tryEnter()) {
            Rejection rejection = gate.tryReject(true);
            return rejection != null ? fallback.apply(rejection) : callAsWaiter(held, null, task, fallback);
        }
        held.permit = true;
        try {
            return task.call();
        } finally {
            held.permit = false;
            gate.leave();
        }
    }

    private <T extends @Nullable Object, X extends Throwable> T callAsWaiter(
            Held held, @Nullable Key key, Task<? extends T, X> task, Function<? super Rejection, ? extends T> fallback)
            throws X {
        boolean nested = held.permit;
        Waiter waiter = BlockingWaiter.await(gate, key, nested ? Patience.KEY_ONLY : Patience.WAITS);
        Rejection rejection = waiter.rejection();
        if (rejection != null) {
            return fallback.apply(rejection);
        }
        int outerKeys = held.keys.size();
        boolean failed = true;
        try {
            held.permit = true;
            if (key != null) {
                held.keys.add(key);
            }
            T result = task.call();
            failed = false;
            return result;
        } finally {
            held.permit = nested;
            if (held.keys.size() > outerKeys) {
                held.keys.remove(outerKeys);
            }
            gate.leave(waiter, failed);
        }
    }

    Permit acquire(@Nullable Key key) {
        if (key == null && gate.tryEnter()) {
            return new GatePermit(gate, null);
        }
        Waiter waiter = BlockingWaiter.await(gate, key, Patience.WAITS);
        Rejection rejection = waiter.rejection();
        if (rejection != null) {
            throw new CallRejectedException(rejection);
        }
        return new GatePermit(gate, waiter);
    }

    Optional<Permit> tryAcquire(@Nullable Key key) {
        return Optional.ofNullable(key == null && gate.tryEnter() ? new GatePermit(gate, null) : tryAsWaiter(key));
    }

    private @Nullable Permit tryAsWaiter(@Nullable Key key) {
        if (key == null && gate.tryReject(false) != null) {
            return null;
        }
        Waiter waiter = BlockingWaiter.await(gate, key, Patience.NEVER_WAITS);
        return waiter.isAdmitted() ? new GatePermit(gate, waiter) : null;
    }
}
