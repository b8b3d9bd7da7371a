package io.github.concurrencylimiter.spring.test;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.internal.call.Saturating;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Makes a limiter full for a while, with no threads and no waiting, so that a test can see what a rejected call gets.
 *
 * <pre>{@code
 * try (Saturated full = Saturated.of(limiters.get("quotes"))) {
 *     assertThat(quotes.price("tea")).isEqualTo(LAST_KNOWN_PRICE);
 * }
 * }</pre>
 *
 * <p>Until it is closed, every new call is rejected at once as {@code FULL}, on any thread and whatever its key or
 * priority. The limiter's settings do not change, and calls that were already running or waiting go on. The rejections
 * are counted like any others.
 */
public final class Saturated implements AutoCloseable {

    // Each restores what held before it. So a close runs the newest, whichever of two that overlap is closed first.
    private static final IdentityHashMap<ConcurrencyLimiter, Deque<Runnable>> UNDO = new IdentityHashMap<>();
    private static final Lock LOCK = new ReentrantLock();

    private final ConcurrencyLimiter limiter;
    private final Deque<Runnable> undo;
    private boolean closed;

    private Saturated(ConcurrencyLimiter limiter, Deque<Runnable> undo) {
        this.limiter = limiter;
        this.undo = undo;
    }

    /** Makes the limiter full from now on. */
    public static Saturated of(ConcurrencyLimiter limiter) {
        LOCK.lock();
        try {
            Runnable restore = Saturating.begin(limiter);
            Deque<Runnable> undo = UNDO.computeIfAbsent(limiter, first -> new ArrayDeque<>());
            undo.push(restore);
            return new Saturated(limiter, undo);
        } finally {
            LOCK.unlock();
        }
    }

    /** Lets calls in again, unless another one is still open for this limiter. A second call does nothing. */
    @Override
    public void close() {
        LOCK.lock();
        try {
            if (!closed) {
                closed = true;
                undo.pop().run();
                if (undo.isEmpty()) {
                    UNDO.remove(limiter);
                }
            }
        } finally {
            LOCK.unlock();
        }
    }
}
