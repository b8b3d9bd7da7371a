package io.github.concurrencylimiter;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** The timer and the default resume pool of all limiters: daemon threads that start on demand and end when idle. */
final class SharedThreads {

    private static final int IDLE_SECONDS = 10;
    private static final int RESUME_THREADS = Math.max(8, Runtime.getRuntime().availableProcessors());

    static final Timer TIMER = newTimer();
    static final Executor RESUME = newResumePool();

    private SharedThreads() {}

    private static Timer newTimer() {
        ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, daemons("timer"));
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(IDLE_SECONDS, SECONDS);
        timer.allowCoreThreadTimeOut(true);
        return new Timer() {
            @Override
            public long nanoTime() {
                return System.nanoTime();
            }

            @Override
            public Future<?> schedule(Runnable task, long delayNanos) {
                return timer.schedule(task, delayNanos, NANOSECONDS);
            }
        };
    }

    private static Executor newResumePool() {
        // Its queue holds only calls that the limiters have decided, one task for each.
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                RESUME_THREADS, RESUME_THREADS, IDLE_SECONDS, SECONDS, new LinkedBlockingQueue<>(), daemons("resume"));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private static ThreadFactory daemons(String role) {
        AtomicInteger started = new AtomicInteger();
        return task -> {
            // It serves every caller, so it inherits nothing from the one who happens to start it.
            String name = "concurrency-limiter-" + role + "-" + started.incrementAndGet();
            Thread thread = new Thread(null, task, name, 0, false);
            thread.setContextClassLoader(SharedThreads.class.getClassLoader());
            thread.setDaemon(true);
            return thread;
        };
    }
}
