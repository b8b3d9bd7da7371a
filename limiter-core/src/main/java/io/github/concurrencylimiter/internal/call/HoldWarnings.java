package io.github.concurrencylimiter.internal.call;

import io.github.concurrencylimiter.internal.gate.Gate;
import io.github.concurrencylimiter.internal.support.Line;
import io.github.concurrencylimiter.internal.support.Log;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Warns once of each call that holds its permits too long, while it still holds them. Guarded by the holders' lock.
 *
 * <p>While there is a holder that has not been warned of, one check is scheduled, for when the oldest such is due
 * or in a minute if that is sooner. A scheduled check keeps the limiter alive, and with it its application's classes.
 */
final class HoldWarnings {

    /** When a service hangs, every call is overdue, and a few stacks tell as much as all. The rest wait their turn. */
    private static final int MOST_PER_MINUTE = 5;

    private static final long MINUTE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Gate gate;
    private final long thresholdNanos;
    private final ReentrantLock lock;
    private final Line<Holding> holdings;

    private boolean checkIsScheduled;
    private long minuteStart;
    private int warnedThisMinute;

    HoldWarnings(Gate gate, Duration threshold, ReentrantLock lock, Line<Holding> holdings) {
        this.gate = gate;
        this.thresholdNanos = TimeUnit.NANOSECONDS.convert(threshold);
        this.lock = lock;
        this.holdings = holdings;
    }

    void onAdded() {
        if (!checkIsScheduled) {
            checkIn(thresholdNanos);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A check is never cancelled.
    private void checkIn(long nanos) {
        // The caller may just have taken a permit, which it would lose if this threw. The next holder tries again.
        Log.ifFails(() -> {
            gate.timer().schedule(this::check, Math.min(nanos, MINUTE_NANOS));
            checkIsScheduled = true;
        });
    }

    private void check() {
        long now = gate.timer().nanoTime();
        List<Runnable> warnings = new ArrayList<>();
        lock.lock();
        try {
            checkIsScheduled = false;
            if (warnedThisMinute == 0 || now - minuteStart >= MINUTE_NANOS) {
                minuteStart = now;
                warnedThisMinute = 0;
            }
            for (Holding holding : holdings) {
                if (holding.warnedOf) {
                    continue;
                }
                long untilDue = thresholdNanos - (now - holding.since);
                if (untilDue > 0 || warnedThisMinute == MOST_PER_MINUTE) {
                    checkIn(untilDue > 0 ? untilDue : MINUTE_NANOS - (now - minuteStart));
                    break;
                }
                holding.warnedOf = true;
                warnedThisMinute++;
                // Under the lock the call cannot end, so the stack is still its own.
                Throwable stack = stackOf(holding);
                warnings.add(() -> Log.warn(message(holding, now), stack));
            }
        } finally {
            lock.unlock();
        }
        warnings.forEach(Log::ifFails);
    }

    private static @Nullable Throwable stackOf(Holding holding) {
        if (holding.thread == null) {
            return holding.takenAt;
        }
        Throwable stack = new Throwable("The thread is here now");
        stack.setStackTrace(holding.thread.getStackTrace());
        return stack;
    }

    private String message(Holding holding, long now) {
        String call = holding.origin == null ? "a call" : holding.origin;
        return Log.oneLine("Limiter '" + gate.name() + "': " + call + " on thread '" + holding.threadName
                + "' has held a permit for " + TimeUnit.NANOSECONDS.toMillis(now - holding.since)
                + " ms, and still holds it");
    }
}
