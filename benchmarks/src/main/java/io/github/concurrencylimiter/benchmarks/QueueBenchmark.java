package io.github.concurrencylimiter.benchmarks;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Warmup;

/**
 * What one async waiter costs from arrival to its end. The same number of waiters always passes, in one long queue or in
 * several short ones. The young generation has a fixed size, so that both are collected equally often.
 */
@OperationsPerInvocation(QueueBenchmark.TOTAL)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(
        value = 3,
        jvmArgsAppend = {"-Xms2g", "-Xmx2g", "-Xmn1500m", "-XX:+AlwaysPreTouch"})
public class QueueBenchmark extends Measured {

    static final int TOTAL = 100_000;

    private static final CompletableFuture<Boolean> ADMITTED = CompletableFuture.completedFuture(true);
    private static final CompletableFuture<Boolean> REJECTED = CompletableFuture.completedFuture(false);
    private static final Duration NEVER = Duration.ofHours(1);

    @Param({"10000", "100000"})
    int waiters;

    /** Each release admits the next waiter. */
    @Benchmark
    public void queueAndAdmit() {
        for (int passed = 0; passed < TOTAL; passed += waiters) {
            List<Runnable> resumed = new ArrayList<>();
            ConcurrencyLimiter limiter = closedLimiter(NEVER, resumed::add);
            fill(limiter);
            limiter.setMaxConcurrent(1);
            for (int i = 0; i < waiters; i++) {
                resumed.get(i).run();
            }
        }
    }

    /** Every other waiter leaves first, so that half are taken from inside the queue. */
    @Benchmark
    public void queueAndCancel() {
        for (int passed = 0; passed < TOTAL; passed += waiters) {
            List<CompletableFuture<Boolean>> calls = fill(closedLimiter(NEVER, Runnable::run));
            for (int first = 0; first < 2; first++) {
                for (int i = first; i < waiters; i += 2) {
                    // Withdraws as cancel does, without the JDK's stack trace, whose cost would hide ours.
                    calls.get(i).complete(false);
                }
            }
        }
    }

    /** The timer is held at the first waiter until all have arrived. */
    @Benchmark
    public void queueAndTimeOut() throws InterruptedException {
        for (int passed = 0; passed < TOTAL; passed += waiters) {
            CompletableFuture<Boolean> filled = new CompletableFuture<>();
            CountDownLatch timedOut = new CountDownLatch(waiters);
            List<Runnable> resumed = new ArrayList<>();
            fill(closedLimiter(Duration.ofNanos(1), call -> {
                filled.join();
                resumed.add(call);
                timedOut.countDown();
            }));
            filled.complete(true);
            timedOut.await();
            resumed.forEach(Runnable::run);
        }
    }

    private ConcurrencyLimiter closedLimiter(Duration timeout, Executor resumeOn) {
        return ConcurrencyLimiter.builder("measured")
                .maxConcurrent(0)
                .queueSize(waiters)
                .queueTimeout(timeout)
                .resumeOn(resumeOn)
                .build();
    }

    private List<CompletableFuture<Boolean>> fill(ConcurrencyLimiter limiter) {
        List<CompletableFuture<Boolean>> calls = new ArrayList<>(waiters);
        while (calls.size() < waiters) {
            calls.add(limiter.callAsync(() -> ADMITTED, rejection -> REJECTED));
        }
        return calls;
    }
}
