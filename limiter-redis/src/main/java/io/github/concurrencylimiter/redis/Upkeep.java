package io.github.concurrencylimiter.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** What goes on in the background: connecting, and having each store renew its leases. */
@SuppressWarnings("FutureReturnValueIgnored") // The tasks log their own failures, and end with the timer.
final class Upkeep {

    private static final int PERIOD_MILLIS = 100;
    private static final int FIRST_ATTEMPT_SECONDS = 10;

    private final Sessions sessions;
    private final Collection<RedisPermitStore> stores;
    private final CompletableFuture<Boolean> firstAttempt = new CompletableFuture<>();

    private Upkeep(Sessions sessions, Collection<RedisPermitStore> stores) {
        this.sessions = sessions;
        this.stores = stores;
    }

    /** Two threads, so that deadlines and renewals go on while one waits for a session to close. */
    static ScheduledExecutorService newTimer() {
        ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(2, Upkeep::newThread);
        timer.setRemoveOnCancelPolicy(true);
        // Or a poll or a deadline could be lost at a moment when the JVM cannot start a thread.
        timer.prestartAllCoreThreads();
        return timer;
    }

    static Thread newThread(Runnable task) {
        Thread thread = new Thread(null, task, "concurrency-limiter-redis", 0, false);
        thread.setDaemon(true);
        return thread;
    }

    /** Returns once the first attempt to connect has ended, so that the first call finds a Redis that is up. */
    static void start(Sessions sessions, Collection<RedisPermitStore> stores, ScheduledExecutorService timer) {
        Upkeep upkeep = new Upkeep(sessions, stores);
        repeat(upkeep::stayConnected, timer);
        repeat(() -> stores.forEach(RedisPermitStore::keepUp), timer);
        upkeep.firstAttempt
                .completeOnTimeout(false, FIRST_ATTEMPT_SECONDS, SECONDS)
                .join();
    }

    private void stayConnected() {
        sessions.reconnectIfNeeded(
                stores.stream()
                        .anyMatch(store ->
                                store.health().isOutage() && !store.health().isRefused()),
                connected -> {
                    if (connected) {
                        // At once, as this Redis may know nothing of the calls that run.
                        stores.forEach(RedisPermitStore::renew);
                    }
                    firstAttempt.complete(true);
                });
    }

    private static void repeat(Runnable task, ScheduledExecutorService timer) {
        Runnable survivingFailure = () -> {
            try {
                task.run();
            } catch (Throwable failure) {
                // Thrown on, it would silently end all later runs.
                Log.warn("The upkeep of leases in Redis failed, and goes on: " + Log.describe(failure));
            }
        };
        timer.scheduleWithFixedDelay(survivingFailure, 0, PERIOD_MILLIS, MILLISECONDS);
    }
}
