package io.github.concurrencylimiter.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;

/**
 * Spaces out the polls of all limiters, so that waiting costs Redis the same however many of them wait. Hints find most
 * free permits. A poll finds those that have expired, and keeps this JVM's place in line.
 *
 * <p>Each limiter has at most one poll pending, which bounds how long any has to wait for its own.
 */
final class Polls {

    // Random, so that JVMs do not poll in step.
    private static final long MIN_DELAY_NANOS = MILLISECONDS.toNanos(25);
    private static final long MAX_DELAY_NANOS = MILLISECONDS.toNanos(75);

    private static final long SPACING_NANOS = MILLISECONDS.toNanos(25);

    private final ScheduledExecutorService timer;
    private final Options options;
    private final IntSupplier limiters;
    private final AtomicLong lastSlot = new AtomicLong(System.nanoTime() - SPACING_NANOS);

    Polls(ScheduledExecutorService timer, Options options, IntSupplier limiters) {
        this.timer = timer;
        this.options = options;
        this.limiters = limiters;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A limiter logs its own failures.
    void schedule(Runnable poll) {
        long now = System.nanoTime();
        long spacing = spacingNanos();
        long slot = lastSlot.updateAndGet(last -> now + Math.max(0, last + spacing - now));
        long delay = ThreadLocalRandom.current().nextLong(MIN_DELAY_NANOS, MAX_DELAY_NANOS);
        try {
            timer.schedule(poll, slot - now + delay, NANOSECONDS);
        } catch (RejectedExecutionException ignored) {
            // Closed, which has rejected every call that waited.
        }
    }

    /** The longest time from scheduling a poll to its run. */
    long longestMillis() {
        return NANOSECONDS.toMillis(MAX_DELAY_NANOS + limiters.getAsInt() * spacingNanos());
    }

    /** How long a JVM keeps its place in line, if it will ask again within so many polls. A dead one holds back a permit. */
    long placeMillis(long polls) {
        return Math.min(options.lease().toMillis(), options.timeout().toMillis() + 1_000 + polls * longestMillis());
    }

    /** With very many limiters it shrinks, since a place in line lasts no longer than a lease. */
    private long spacingNanos() {
        return Math.min(SPACING_NANOS, options.lease().toNanos() / 2 / Math.max(1, limiters.getAsInt()));
    }
}
