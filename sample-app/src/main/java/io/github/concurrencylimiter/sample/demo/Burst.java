package io.github.concurrencylimiter.sample.demo;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Groups of simultaneous calls, sent by a script. The script and each call have a thread of their own. */
final class Burst {

    interface Script {
        /** Is interrupted when the burst is stopped. */
        void play(Burst burst) throws InterruptedException;
    }

    private static final Duration GENTLE_STOP = Duration.ofSeconds(1);
    private static final Duration LONGEST_STOP = Duration.ofSeconds(5);

    private final List<Call> calls = new CopyOnWriteArrayList<>();
    private final CountDownLatch stop = new CountDownLatch(1);
    private final ExecutorService script = Executors.newSingleThreadExecutor(new CustomizableThreadFactory("script-"));
    private final ExecutorService threads = Executors.newCachedThreadPool(new CustomizableThreadFactory("burst-"));

    private Burst() {}

    static Burst start(Script script) {
        Burst burst = new Burst();
        burst.script.execute(() -> burst.play(script));
        burst.script.shutdown();
        return burst;
    }

    private void play(Script script) {
        try {
            script.play(this);
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        } finally {
            threads.shutdown();
        }
    }

    /** Starts the calls and returns at once. The latch opens when all of them have ended. */
    CountDownLatch send(int count, String group, Target target, Duration work) {
        CountDownLatch ended = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            Call call = new Call(group, target, work, stop);
            calls.add(call);
            threads.execute(() -> {
                call.make();
                ended.countDown();
            });
        }
        return ended;
    }

    /** In the order in which the calls were started. */
    List<Call.Outcome> outcomes() {
        return calls.stream().map(Call::outcome).toList();
    }

    boolean isOver() {
        return threads.isShutdown() && outcomes().stream().noneMatch(outcome -> outcome.state() == Call.State.PENDING);
    }

    /** Returns when the calls have ended, so that the next burst finds the limiter free. */
    void stop() throws InterruptedException {
        script.shutdownNow();
        script.awaitTermination(LONGEST_STOP.toMillis(), TimeUnit.MILLISECONDS);
        threads.shutdown();
        // Work now ends at once, so the waiters drain. An interrupt would count them as rejected, and is the last
        // resort.
        stop.countDown();
        if (!threads.awaitTermination(GENTLE_STOP.toMillis(), TimeUnit.MILLISECONDS)) {
            threads.shutdownNow();
            threads.awaitTermination(LONGEST_STOP.toMillis(), TimeUnit.MILLISECONDS);
        }
    }
}
