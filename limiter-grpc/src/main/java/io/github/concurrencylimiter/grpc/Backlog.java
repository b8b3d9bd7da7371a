package io.github.concurrencylimiter.grpc;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Holds back what happens to a call while it waits.
 *
 * <p>Steps keep their order: none runs on its own thread until every step that was held has ended.
 */
final class Backlog {

    private final Lock lock = new ReentrantLock();
    private final Queue<Runnable> held = new ArrayDeque<>();
    private volatile State state = State.HOLDING;

    private enum State {
        HOLDING,
        RELEASED,
        DISCARDED
    }

    void run(Runnable step) {
        if (state == State.HOLDING) {
            lock.lock();
            try {
                if (state == State.HOLDING) {
                    held.add(step);
                    return;
                }
            } finally {
                lock.unlock();
            }
        }
        if (state == State.RELEASED) {
            step.run();
        }
    }

    /** Runs the held steps on this thread. If one throws, the rest are still held. */
    void release() {
        for (Runnable step = next(); step != null; step = next()) {
            step.run();
        }
    }

    /** Drops the held steps, and all later ones. */
    void discard() {
        lock.lock();
        try {
            state = State.DISCARDED;
            held.clear();
        } finally {
            lock.unlock();
        }
    }

    private @Nullable Runnable next() {
        lock.lock();
        try {
            if (held.isEmpty() && state == State.HOLDING) {
                state = State.RELEASED;
            }
            return held.poll();
        } finally {
            lock.unlock();
        }
    }
}
