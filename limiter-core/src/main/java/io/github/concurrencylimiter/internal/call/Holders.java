package io.github.concurrencylimiter.internal.call;

import io.github.concurrencylimiter.Holder;
import io.github.concurrencylimiter.internal.gate.CallOptions;
import io.github.concurrencylimiter.internal.gate.Gate;
import io.github.concurrencylimiter.internal.support.Line;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The calls that hold a gate's permits, while they are tracked. There are never more than there are running calls.
 *
 * <p>A call is added after it has its permits, and removed before it gives them back. With tracking off, a call pays
 * one read.
 */
public final class Holders {

    private static final Comparator<Holding> OLDEST_FIRST = (one, other) -> Long.signum(one.since - other.since);

    final Gate gate;

    private final ReentrantLock lock = new ReentrantLock();
    private final Line<Holding> line = new Line<>();
    private final @Nullable HoldWarnings warnings;

    /** The gate's setting, copied here since every call reads it. Written under the lock. */
    private volatile boolean tracking;

    public Holders(Gate gate, @Nullable Duration warnIfHeldFor) {
        this.gate = gate;
        this.tracking = gate.settings().trackHolders();
        this.warnings = warnIfHeldFor == null ? null : new HoldWarnings(gate, warnIfHeldFor, lock, line);
    }

    /** Tracks a call that holds its permits on this thread. Null if tracking is off. */
    public @Nullable Holding addThisThread(CallOptions call) {
        if (!tracking) {
            return null;
        }
        Thread thread = Thread.currentThread();
        return add(new Holding(call.origin(), thread.getName(), gate.timer().nanoTime(), thread, null));
    }

    /** Tracks a call that belongs to no thread. Null if tracking is off. */
    @Nullable
    Holding addDetached(CallOptions call, String threadName, @Nullable Throwable takenAt) {
        return tracking
                ? add(new Holding(call.origin(), threadName, gate.timer().nanoTime(), null, takenAt))
                : null;
    }

    /** The same, for a call that this thread is making now. */
    @Nullable
    Holding addDetached(CallOptions call) {
        return tracking ? addDetached(call, Thread.currentThread().getName(), stackForWarning()) : null;
    }

    /** A stack trace costs microseconds, so it is taken only if a warning could show it. */
    @Nullable
    Throwable stackForWarning() {
        return warnings != null && tracking ? new Throwable("The call was made here") : null;
    }

    /** Does nothing for null, or a second time. */
    public void remove(@Nullable Holding holding) {
        if (holding != null && unlist(holding)) {
            gate.listeners().reportHeld(gate.timer().nanoTime() - holding.since);
        }
    }

    public List<Holder> list() {
        List<Holding> holdings = new ArrayList<>();
        lock.lock();
        try {
            line.forEach(holdings::add);
        } finally {
            lock.unlock();
        }
        long now = gate.timer().nanoTime();
        return holdings.stream().map(holding -> holding.at(now)).toList();
    }

    /** Starts or stops tracking, as the gate's settings now say. */
    public void followSettings() {
        lock.lock();
        try {
            tracking = gate.settings().trackHolders();
            while (!tracking && line.size() > 0) {
                unlist(Objects.requireNonNull(line.oldest()));
            }
        } finally {
            lock.unlock();
        }
    }

    private Holding add(Holding holding) {
        lock.lock();
        try {
            // Asked again under the lock, so that switching off leaves nobody behind.
            if (tracking) {
                holding.place = line.addInOrder(holding, OLDEST_FIRST);
                if (warnings != null) {
                    warnings.onAdded();
                }
            }
        } finally {
            lock.unlock();
        }
        return holding;
    }

    private boolean unlist(Holding holding) {
        lock.lock();
        try {
            Line.Place<Holding> place = holding.place;
            if (place != null) {
                line.remove(place);
                holding.place = null;
            }
            return place != null;
        } finally {
            lock.unlock();
        }
    }
}
