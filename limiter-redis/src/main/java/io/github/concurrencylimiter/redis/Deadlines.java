package io.github.concurrencylimiter.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Ends the commands to which Redis stays silent, and none that only stands behind others of our own.
 *
 * <p>All limiters share one connection to each node, so any answer from a node gives its other commands more time. Time
 * is counted in ticks of the timer, so that a pause of this JVM, which could not have heard an answer, counts as one.
 * No command lasts beyond half a lease by the clock, as what it was granted could expire before its call runs.
 */
final class Deadlines {

    private static final int TICKS_PER_TIMEOUT = 8;

    /** One command that is under way. */
    final class Deadline {

        private final long sentAt = System.nanoTime();
        private final long sentAtTick = ticks;
        private final Node node;
        private final Runnable onTimeout;

        private Deadline(Node node, Runnable onTimeout) {
            this.node = node;
            this.onTimeout = onTimeout;
        }

        void answered() {
            lock.lock();
            try {
                // One that was missed ends by being cancelled, which is no sign of life.
                if (node.underWay.remove(this)) {
                    node.heardAtTick = ticks;
                }
            } finally {
                lock.unlock();
            }
        }

        private boolean isMissed() {
            return ticks - Math.max(sentAtTick, node.heardAtTick) > TICKS_PER_TIMEOUT
                    || System.nanoTime() - sentAt > longestNanos
                    || timer.isShutdown();
        }
    }

    private static final class Node {
        /** Oldest first. */
        final Set<Deadline> underWay = new LinkedHashSet<>();

        long heardAtTick;
    }

    private final ScheduledExecutorService timer;
    private final long tickNanos;
    private final long longestNanos;

    // A tick is scheduled exactly while there is a node.
    private final ReentrantLock lock = new ReentrantLock();
    private final Map<Object, Node> nodes = new HashMap<>();
    private long ticks;

    Deadlines(ScheduledExecutorService timer, Options options) {
        this.timer = timer;
        this.tickNanos = options.timeout().toNanos() / TICKS_PER_TIMEOUT;
        this.longestNanos = options.lease().toNanos() / 2;
    }

    /** The connection is anything that is equal for the commands that one socket carries. */
    Deadline start(Object connection, Runnable onTimeout) {
        lock.lock();
        try {
            if (nodes.isEmpty()) {
                scheduleTick();
            }
            Deadline deadline = new Deadline(nodes.computeIfAbsent(connection, unused -> new Node()), onTimeout);
            deadline.node.underWay.add(deadline);
            return deadline;
        } finally {
            lock.unlock();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A timeout only completes a future.
    private void scheduleTick() {
        timer.schedule(this::tick, tickNanos, NANOSECONDS);
    }

    private void tick() {
        List<Deadline> missed = new ArrayList<>();
        lock.lock();
        try {
            ticks++;
            for (Node node : nodes.values()) {
                node.underWay.stream().takeWhile(Deadline::isMissed).forEach(missed::add);
            }
            missed.forEach(deadline -> deadline.node.underWay.remove(deadline));
            nodes.values().removeIf(node -> node.underWay.isEmpty());
            if (!nodes.isEmpty()) {
                scheduleTick();
            }
        } finally {
            lock.unlock();
        }
        missed.forEach(deadline -> deadline.onTimeout.run());
    }
}
