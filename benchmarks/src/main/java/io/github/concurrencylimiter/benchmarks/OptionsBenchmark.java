package io.github.concurrencylimiter.benchmarks;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Priority;
import org.openjdk.jmh.annotations.Benchmark;

/** An empty task that is admitted at once, through a view with one option. */
public class OptionsBenchmark extends Measured {

    private final ConcurrencyLimiter limiter = ConcurrencyLimiter.builder("measured")
            .maxConcurrent(100)
            .queueSize(100)
            .reserve(Priority.HIGH, 10)
            .maxConcurrentPerKey(10)
            .build();
    private final Limiter important = limiter.withPriority(Priority.HIGH);
    private final Limiter heavy = limiter.withWeight(4);
    private final CallContext context = CallContext.empty().withPriority(Priority.HIGH);

    @Benchmark
    public Integer withPriority() {
        return important.call(() -> 1);
    }

    @Benchmark
    public Integer withWeight() {
        return heavy.call(() -> 1);
    }

    /** With entering and leaving the context. */
    @Benchmark
    public Integer inContext() {
        return context.call(() -> limiter.call(() -> 1));
    }

    /** Two calls, of which the inner one borrows. */
    @Benchmark
    public Integer nested() {
        return limiter.call(() -> limiter.call(() -> 1));
    }

    /** A key comes with the call, so this view is not kept. */
    @Benchmark
    public Integer forKey() {
        return limiter.forKey("tenant").call(() -> 1);
    }
}
