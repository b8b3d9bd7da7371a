package io.github.concurrencylimiter.internal.support;

import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A pool in which a thread starts only when none is free and ends when it has been idle, and which queues jobs once it
 * has as many threads as it may. No {@code ThreadPoolExecutor} does all three. While a job is queued, a thread is alive.
 *
 * <p>Waking a thread costs more than a short task, so only one free thread is awake at a time, and always one while there
 * are jobs and sleepers. If it leaves jobs behind, it wakes the next. In a burst it stays awake for a moment after the
 * last job, since more are likely to follow.
 */
public final class OnDemandThreads implements Executor {

    /** About what it takes to wake a thread, so staying awake in vain at most doubles that cost. */
    private static final long STAY_AWAKE_NANOS = TimeUnit.MICROSECONDS.toNanos(30);

    private final ThreadFactory factory;
    private final long idleNanos;

    // All that follow are written under the lock.
    private final Lock lock = new YieldingLock();
    private final ArrayDeque<Runnable> jobs = new ArrayDeque<>();
    private final ArrayDeque<Thread> asleep = new ArrayDeque<>();
    private volatile @Nullable Thread awake;
    private volatile boolean hasJobs;
    private volatile boolean closed;

    /** Jobs have piled up, or woken a thread that had just gone to sleep, and no thread has been awake in vain since. */
    private boolean inBurst;

    private int threads;
    private int mostThreads;

    public OnDemandThreads(int mostThreads, long idleSeconds, ThreadFactory factory) {
        this.mostThreads = mostThreads;
        this.idleNanos = TimeUnit.SECONDS.toNanos(idleSeconds);
        this.factory = factory;
    }

    /** Raises the most threads that there may be, and never lowers it. */
    public void allow(int limit) {
        lock.lock();
        try {
            mostThreads = Math.max(mostThreads, limit);
        } finally {
            lock.unlock();
        }
    }

    /** If this throws, there is no thread and none could be started, and the job will not run. */
    @Override
    public void execute(Runnable job) {
        lock.lock();
        try {
            int free = asleep.size() + (awake == null ? 0 : 1);
            if (jobs.size() < free || threads >= mostThreads || !tryStartThread(job)) {
                inBurst |= !jobs.isEmpty();
                jobs.add(job);
            }
        } finally {
            unlock();
        }
    }

    /**
     * Lets a thread that has been woken have this core. The scheduler often puts it behind its waker, where a submitter
     * who floods a full queue would keep it from the very tasks that fill the queue.
     */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    public void yieldToWaitingJobs() {
        if (hasJobs) {
            Thread.yield();
        }
    }

    /** From now on a thread ends as soon as it is idle. */
    public void close() {
        lock.lock();
        try {
            closed = true;
            asleep.forEach(LockSupport::unpark);
        } finally {
            lock.unlock();
        }
    }

    private void unlock() {
        hasJobs = !jobs.isEmpty();
        Thread woken = null;
        if (awake == null && hasJobs && !asleep.isEmpty()) {
            // The one that slept least, so that the others can end.
            woken = asleep.removeLast();
            awake = woken;
        }
        lock.unlock();
        LockSupport.unpark(woken);
    }

    /** Under the lock, so that no job is queued for a thread that then fails to start. */
    private boolean tryStartThread(Runnable job) {
        try {
            factory.newThread(new Worker(job)).start();
            threads++;
            return true;
        } catch (Throwable failure) {
            if (threads == 0) {
                throw failure;
            }
            return false;
        }
    }

    private final class Worker implements Runnable {

        private @Nullable Runnable job;
        private long idleSince;

        Worker(Runnable job) {
            this.job = job;
        }

        @Override
        public void run() {
            while (job != null) {
                // The last job may have left an interrupt, which would keep this one from waiting for anything.
                Thread.interrupted();
                Log.ifFails(job);
                takeJobOrGoIdle();
                while (job == null && waitUntilNeeded()) {
                    takeJobOrGoIdle();
                }
            }
        }

        private void takeJobOrGoIdle() {
            lock.lock();
            try {
                job = jobs.poll();
                if (isAwake()) {
                    awake = null;
                    inBurst = job != null && (inBurst || System.nanoTime() - idleSince < 2 * STAY_AWAKE_NANOS);
                }
                if (job == null && inBurst && awake == null) {
                    awake = Thread.currentThread();
                } else if (job == null) {
                    asleep.addLast(Thread.currentThread());
                }
            } finally {
                unlock();
            }
        }

        /** False if this thread is to end. */
        @SuppressWarnings("ThreadPriorityCheck") // Spinning instead would starve a submitter on the same core.
        private boolean waitUntilNeeded() {
            idleSince = System.nanoTime();
            while (isAwake() && !hasJobs && System.nanoTime() - idleSince < STAY_AWAKE_NANOS) {
                Thread.yield();
            }
            long deadline = idleSince + idleNanos;
            for (long left = idleNanos; !isAwake() && !closed && left > 0; left = deadline - System.nanoTime()) {
                LockSupport.parkNanos(OnDemandThreads.this, left);
                // A late interrupt was meant for a task that has ended.
                Thread.interrupted();
            }
            return isAwake() || !retire();
        }

        private boolean isAwake() {
            return awake == Thread.currentThread();
        }

        private boolean retire() {
            lock.lock();
            try {
                // A waiting job may be counting on this thread.
                boolean retires = asleep.remove(Thread.currentThread()) && jobs.isEmpty();
                if (retires) {
                    threads--;
                }
                return retires;
            } finally {
                lock.unlock();
            }
        }
    }
}
