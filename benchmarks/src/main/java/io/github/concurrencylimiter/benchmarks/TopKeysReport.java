package io.github.concurrencylimiter.benchmarks;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.springframework.util.Assert;

/**
 * For how long reading the busiest of 100,000 keys holds up calls. One thread makes keyed calls while another reads. The
 * hold-up is the longest gap between two calls during one reading, and the same is taken with nobody reading.
 */
public final class TopKeysReport {

    private static final int KEYS = 100_000;
    private static final int TARGET_CALLS = 10_000;
    private static final int ROUNDS = 101;

    private TopKeysReport() {}

    public static void main(String[] args) {
        ExecutorService reader = Executors.newSingleThreadExecutor();
        try {
            report(1, reader);
            report(2, reader);
        } finally {
            reader.shutdown();
        }
    }

    private static void report(int callsPerKey, ExecutorService reader) {
        ConcurrencyLimiter limiter = ConcurrencyLimiter.builder("measured")
                .maxConcurrent(KEYS * callsPerKey + 1)
                .maxConcurrentPerKey(callsPerKey)
                .build();
        List<Permit> held = IntStream.range(0, KEYS * callsPerKey)
                .mapToObj(call -> limiter.forKey("tenant-" + call % KEYS).acquire())
                .toList();
        Limiter caller = limiter.forKey("caller");
        Runnable read = () -> Assert.state(limiter.topKeys(10).size() == 10, "Keys are missing");

        long calls = median(() -> timeOf(() -> {
            for (int call = 0; call < TARGET_CALLS; call++) {
                caller.run(() -> {});
            }
        }));
        long reading = median(() -> timeOf(read));
        long gap = median(() -> longestGapDuring(read, caller, reader));
        long noise = median(() -> longestGapDuring(() -> LockSupport.parkNanos(reading), caller, reader));
        System.out.printf(
                "%d in each key: a reading takes %,d us and holds up calls for %,d us (%,d with no reading); %,d calls take"
                        + " %,d us; ratio %.2f, target 1: %s%n",
                callsPerKey,
                reading / 1_000,
                gap / 1_000,
                noise / 1_000,
                TARGET_CALLS,
                calls / 1_000,
                (double) gap / calls,
                gap <= calls ? "met" : "MISSED");
        held.forEach(Permit::close);
    }

    private static long longestGapDuring(Runnable work, Limiter caller, ExecutorService reader) {
        CompletableFuture<Void> done = CompletableFuture.runAsync(work, reader);
        long longest = 0;
        long last = System.nanoTime();
        do {
            caller.run(() -> {});
            long now = System.nanoTime();
            longest = Math.max(longest, now - last);
            last = now;
        } while (!done.isDone());
        done.join();
        return longest;
    }

    private static long timeOf(Runnable work) {
        long began = System.nanoTime();
        work.run();
        return System.nanoTime() - began;
    }

    /** As many rounds again warm up. */
    private static long median(LongSupplier nanos) {
        return LongStream.generate(nanos)
                .limit(2 * ROUNDS)
                .skip(ROUNDS)
                .sorted()
                .toArray()[ROUNDS / 2];
    }
}
