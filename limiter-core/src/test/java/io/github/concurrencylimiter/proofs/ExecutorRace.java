package io.github.concurrencylimiter.proofs;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.SaturationPolicy;
import io.github.concurrencylimiter.testing.ManualExecutor;
import io.github.concurrencylimiter.testing.ManualTimer;
import java.util.concurrent.atomic.AtomicInteger;

/** A race on a real executor with one worker and one place in its queue. The worker runs only when told. */
final class ExecutorRace extends Racing {

    final ManualExecutor pool = new ManualExecutor();
    final LimitedExecutor executor;

    private final AtomicInteger submitted = new AtomicInteger();
    private final AtomicInteger ran = new AtomicInteger();

    ExecutorRace(SaturationPolicy policy, int earlierTasks) {
        executor = new ManualTimer()
                .timing(LimitedExecutor.builder("mail"))
                .maxConcurrent(1)
                .queueSize(1)
                .saturationPolicy(policy)
                .runOn(pool)
                .build();
        for (int i = 0; i < earlierTasks; i++) {
            submit();
        }
    }

    void submit() {
        submitted.incrementAndGet();
        try {
            executor.execute(ran::incrementAndGet);
        } catch (CallRejectedException refused) {
            assertEquals(Rejection.Reason.SHUTDOWN, refused.rejection().reason());
        }
    }

    /** Shows that each task ran once or was counted as rejected. */
    void assertEveryTaskEnded() {
        pool.runAll();
        LimiterStats stats = executor.stats();
        assertEquals(0, stats.running() + stats.waiting(), "running and waiting");
        assertEquals(stats.admitted(), ran.get(), "tasks run");
        assertEquals(submitted.get(), stats.admitted() + stats.rejected(), "tasks counted");
    }
}
