package io.github.concurrencylimiter.benchmarks.overload;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** What stands between the HTTP server and its backend. A fixed limit is the first phase's number of servers. */
enum Guard {
    FIXED("fixed, newest first"),
    ADAPTIVE("adaptive"),
    NONE("no limiter"),
    RESILIENCE4J("Resilience4j"),
    WAITING_RESILIENCE4J("Resilience4j, waiting");

    final String label;

    Guard(String label) {
        this.label = label;
    }

    /** Each call gives whether it was served. */
    Supplier<CompletableFuture<Boolean>> around(Backend backend, Scenario scenario, Executor threads) {
        int servers = scenario.phases().get(0).servers();
        Queue queue = scenario.queue();
        return switch (this) {
            case FIXED -> limited(backend, queue.limiter(servers).build());
            case ADAPTIVE ->
                limited(backend, queue.limiter(Contender.CEILING).adaptive(true).build());
            case NONE -> backend::serve;
            case RESILIENCE4J -> inBulkhead(backend, servers, 0, Runnable::run);
            case WAITING_RESILIENCE4J -> inBulkhead(backend, servers, queue.timeoutMillis(), threads);
        };
    }

    private static Supplier<CompletableFuture<Boolean>> limited(Backend backend, ConcurrencyLimiter limiter) {
        return () -> limiter.callAsync(backend::serve, rejection -> completedFuture(false));
    }

    /** A bulkhead waits on a thread, which must not be the event loop. */
    private static Supplier<CompletableFuture<Boolean>> inBulkhead(
            Backend backend, int limit, int waitMillis, Executor waitOn) {
        Bulkhead bulkhead = Bulkhead.of(
                "backend",
                BulkheadConfig.custom()
                        .maxConcurrentCalls(limit)
                        .maxWaitDuration(Duration.ofMillis(waitMillis))
                        .build());
        return () -> CompletableFuture.supplyAsync(bulkhead::tryAcquirePermission, waitOn)
                .thenCompose(admitted -> admitted
                        ? backend.serve().whenComplete((served, failure) -> bulkhead.onComplete())
                        : completedFuture(false));
    }
}
