package io.github.concurrencylimiter.internal.support;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The threads of one limiter: daemons that start on demand and end when idle.
 *
 * <p>Limiters share a single thread, which only keeps time. Whatever may run the user's code runs on threads of that
 * user's limiter, so that one limiter's trouble never delays another.
 */
public final class LimiterThreads implements Timer {

    /** Long enough that steady traffic starts no threads. */
    private static final int IDLE_SECONDS = 10;

    /** A resumed task should only start its work, but a few may block without holding up the rest. */
    private static final int RESUME_THREADS = Math.max(8, Runtime.getRuntime().availableProcessors());

    /** How soon a due task is offered again, if the JVM could not start a thread for it. */
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final AtomicInteger STARTED = new AtomicInteger();
    private static final ScheduledThreadPoolExecutor SHARED_TIMER = newSharedTimer();

    private final Executor dueTasks;

    public LimiterThreads() {
        this(daemons("timeout"));
    }

    LimiterThreads(ThreadFactory forDueTasks) {
        this.dueTasks = new OnDemandThreads(1, IDLE_SECONDS, forDueTasks);
    }

    /** Its queue holds only calls that the limiter has decided, one task for each. */
    public static Executor newResumePool() {
        return new OnDemandThreads(RESUME_THREADS, IDLE_SECONDS, daemons("resume"));
    }

    /**
     * Makes a thread that serves every caller, and so inherits nothing from the one who happens to start it. Before JDK
     * 24 that includes the caller's protection domains, which would keep its class loader alive.
     */
    @SuppressWarnings({"removal", "ThreadPriorityCheck"})
    public static Thread newThread(Runnable task, String name, boolean daemon, @Nullable ClassLoader classLoader) {
        Thread thread =
                AccessController.doPrivileged((PrivilegedAction<Thread>) () -> new Thread(null, task, name, 0, false));
        thread.setDaemon(daemon);
        thread.setPriority(Thread.NORM_PRIORITY);
        thread.setContextClassLoader(classLoader);
        return thread;
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public Future<?> schedule(Runnable task, long delayNanos) {
        return scheduleNonBlocking(() -> handOver(task, true), delayNanos);
    }

    /** A due task schedules the next, so losing one would end the limiter's timeouts or warnings for good. */
    @SuppressWarnings("FutureReturnValueIgnored") // A task that is due can no longer be cancelled.
    private void handOver(Runnable task, boolean firstTry) {
        try {
            dueTasks.execute(task);
        } catch (Throwable noThread) {
            scheduleNonBlocking(() -> handOver(task, false), RETRY_NANOS);
            if (firstTry) {
                Log.warn("A limiter cannot start a thread, and its timeouts are late until it can", noThread);
            }
        }
    }

    @Override
    public Future<?> scheduleNonBlocking(Runnable task, long delayNanos) {
        return SHARED_TIMER.schedule(() -> Log.ifFails(task), delayNanos, TimeUnit.NANOSECONDS);
    }

    private static ScheduledThreadPoolExecutor newSharedTimer() {
        ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, daemons("timer"));
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
        return timer;
    }

    private static ThreadFactory daemons(String role) {
        return task -> newThread(
                task,
                "concurrency-limiter-" + role + "-" + STARTED.incrementAndGet(),
                true,
                LimiterThreads.class.getClassLoader());
    }
}
