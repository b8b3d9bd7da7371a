package io.github.concurrencylimiter;

import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * An executor's own threads. One starts only when none is idle, ends after an idle second, and there are never more
 * than the highest limit so far. No {@code ThreadPoolExecutor} does all three.
 *
 * <p>Every job comes with a permit. So when all threads exist and none is idle, one has given its permit back and is on
 * its way here, and the job can be left for it.
 */
final class OwnThreads {

    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final String name;
    private final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
    private final AtomicLong everStarted = new AtomicLong();
    private volatile boolean closed;

    private final ReentrantLock lock = new ReentrantLock();
    private final ArrayDeque<OwnThread> idle = new ArrayDeque<>();
    private final ArrayDeque<Runnable> leftForReturning = new ArrayDeque<>();
    private int threads;
    private int mostThreads;

    OwnThreads(String name, int limit) {
        this.name = name;
        this.mostThreads = limit;
    }

    /** Must come before the limit itself is raised. */
    void allow(int limit) {
        lock.lock();
        try {
            mostThreads = Math.max(mostThreads, limit);
        } finally {
            lock.unlock();
        }
    }

    /** Runs a job that never throws, or throws if no thread can be started. */
    void execute(Runnable job) {
        OwnThread resting;
        lock.lock();
        try {
            // The one that rested least, so that the others can end.
            resting = idle.pollLast();
            if (resting != null) {
                resting.job = job;
            } else if (threads < mostThreads) {
                threads++;
            } else {
                leftForReturning.add(job);
                return;
            }
        } finally {
            lock.unlock();
        }
        if (resting != null) {
            LockSupport.unpark(resting);
        } else {
            startThread(job);
        }
    }

    /** From now on a thread ends as soon as it is idle. */
    void close() {
        lock.lock();
        try {
            closed = true;
            idle.forEach(LockSupport::unpark);
        } finally {
            lock.unlock();
        }
    }

    private void startThread(Runnable job) {
        try {
            new OwnThread(job).start();
        } catch (Throwable failure) {
            lock.lock();
            try {
                threads--;
            } finally {
                lock.unlock();
            }
            throw failure;
        }
    }

    private final class OwnThread extends Thread {

        private volatile @Nullable Runnable job;

        @SuppressWarnings("ThreadPriorityCheck")
        OwnThread(Runnable job) {
            // It serves every submitter, so it inherits nothing from the one who happens to start it.
            super(null, null, name + "-" + everStarted.incrementAndGet(), 0, false);
            setDaemon(false);
            setPriority(NORM_PRIORITY);
            setContextClassLoader(classLoader);
            this.job = job;
        }

        @Override
        public void run() {
            while (runJob()) {
                awaitJob();
            }
        }

        private boolean runJob() {
            Runnable next = job;
            if (next == null) {
                return false;
            }
            job = null;
            Followups.runLogged(next);
            return true;
        }

        private void awaitJob() {
            lock.lock();
            try {
                job = leftForReturning.poll();
                if (job != null) {
                    return;
                }
                idle.addLast(this);
            } finally {
                lock.unlock();
            }
            long deadline = System.nanoTime() + IDLE_NANOS;
            for (long left = IDLE_NANOS; job == null && !closed && left > 0; left = deadline - System.nanoTime()) {
                LockSupport.parkNanos(OwnThreads.this, left);
                // A late interrupt was meant for a task that has ended.
                Thread.interrupted();
            }
            if (job == null) {
                retireUnlessChosen();
            }
        }

        private void retireUnlessChosen() {
            lock.lock();
            try {
                if (idle.remove(this)) {
                    threads--;
                }
            } finally {
                lock.unlock();
            }
        }
    }
}
