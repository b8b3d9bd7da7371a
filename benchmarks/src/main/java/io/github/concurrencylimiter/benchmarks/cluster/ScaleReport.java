package io.github.concurrencylimiter.benchmarks.cluster;

import static io.github.concurrencylimiter.benchmarks.cluster.ClusterReport.verdict;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.fixtures.DelayingProxy;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.redis.RedisPermits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** Prints how a limit in Redis copes with very many calls, keys and limiters, at the default settings. It takes about a minute. */
public final class ScaleReport {

    private static final Duration ROUND_TRIP = Duration.ofMillis(5);
    private static final int LIMIT = 100_000;
    private static final int BURST = 20_000;
    private static final int IDLE_LIMITERS = 200;
    private static final int BUSY_LIMITERS = 150;
    private static final int CALLS_OF_EACH = 400;

    /** One lease, in which everything that is periodic happens. */
    private static final int IDLE_SECONDS = 15;

    private static final int HAND_OVERS = 51;
    private static final int POLLING_SECONDS = 2;

    private final RedisServer server;
    private final DelayingProxy network;

    private ScaleReport(RedisServer server, DelayingProxy network) {
        this.server = server;
        this.network = network;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        ClusterReport.logOnlyWarnings();
        Path directory = Files.createTempDirectory("scale-report");
        try (RedisServer server = new RedisServer(directory, "--save", "").start();
                DelayingProxy network = new DelayingProxy(server, ROUND_TRIP)) {
            ScaleReport report = new ScaleReport(server, network);
            System.out.println("Round trip " + ROUND_TRIP.toMillis() + " ms");
            report.printIdleLimiters();
            report.printBurst();
            report.printBurstOverManyLimiters();
            for (int keys : List.of(100, 1_000, 10_000)) {
                report.printWaitingKeys(keys);
            }
        } finally {
            FileSystemUtils.deleteRecursively(directory);
        }
    }

    /** One client holds the permit of every limiter, and in another each has a waiter. The figures are for both. */
    private void printIdleLimiters() throws InterruptedException {
        int threadsBefore = Thread.activeCount();
        try (RedisPermits here = RedisPermits.builder(server.url()).build();
                RedisPermits there = RedisPermits.builder(server.url()).build()) {
            List<Permit> held =
                    idleLimiters(there).map(ConcurrencyLimiter::acquire).toList();
            List<CompletableFuture<Permit>> waiting =
                    idleLimiters(here).map(ConcurrencyLimiter::acquireAsync).toList();
            SECONDS.sleep(POLLING_SECONDS);

            long scriptsBefore = server.scriptsRun();
            SECONDS.sleep(IDLE_SECONDS);
            long scriptsPerSecond = (server.scriptsRun() - scriptsBefore) / IDLE_SECONDS;
            int threads = Thread.activeCount() - threadsBefore;

            DoubleSummaryStatistics millis = IntStream.range(0, IDLE_LIMITERS)
                    .mapToDouble(limiter -> millisToHandOver(held.get(limiter), waiting.get(limiter)))
                    .summaryStatistics();
            System.out.printf(
                    Locale.ROOT,
                    "%d limiters wait: %d threads and %d scripts a second; a freed permit is used in %.0f ms at most  %s%n",
                    IDLE_LIMITERS,
                    threads,
                    scriptsPerSecond,
                    millis.getMax(),
                    verdict(threads <= 20 && scriptsPerSecond <= 100));
        }
    }

    private static Stream<ConcurrencyLimiter> idleLimiters(RedisPermits redis) {
        return IntStream.range(0, IDLE_LIMITERS)
                .mapToObj(number -> limiter(redis, "idle" + number))
                .peek(limiter -> limiter.setMaxConcurrent(1));
    }

    private void printBurstOverManyLimiters() {
        try (RedisPermits redis = RedisPermits.builder(network.url()).build()) {
            List<ConcurrencyLimiter> limiters = IntStream.range(0, BUSY_LIMITERS)
                    .mapToObj(number -> limiter(redis, "busy" + number))
                    .toList();
            long start = System.nanoTime();
            List<CompletableFuture<Permit>> calls = limiters.stream()
                    .flatMap(limiter -> Stream.generate(limiter::acquireAsync).limit(CALLS_OF_EACH))
                    .toList();
            long admitted = admitted(calls);
            System.out.printf(
                    Locale.ROOT,
                    "%d calls at once over %d limiters: %d admitted in %.2f s  %s%n",
                    calls.size(),
                    BUSY_LIMITERS,
                    admitted,
                    (System.nanoTime() - start) / 1e9,
                    verdict(admitted == calls.size()));
        }
    }

    private static long admitted(List<CompletableFuture<Permit>> calls) {
        return calls.stream()
                .filter(call ->
                        call.handle((permit, failure) -> failure == null).join())
                .count();
    }

    private void printBurst() {
        try (RedisPermits redis = RedisPermits.builder(network.url()).build()) {
            ConcurrencyLimiter limiter = limiter(redis, "burst");
            ConcurrencyLimiter neighbour = limiter(redis, "neighbour");
            long start = System.nanoTime();
            List<CompletableFuture<Permit>> calls = IntStream.range(0, BURST)
                    .mapToObj(unused -> limiter.acquireAsync())
                    .toList();
            boolean neighbourServed = neighbour.call(() -> true, rejection -> false);
            long admitted = admitted(calls);
            System.out.printf(
                    Locale.ROOT,
                    "%d calls at once: %d admitted in %.2f s, and another limiter's call was %s  %s%n",
                    BURST,
                    admitted,
                    (System.nanoTime() - start) / 1e9,
                    neighbourServed ? "served" : "rejected",
                    verdict(admitted == BURST && neighbourServed));
        }
    }

    /** One client holds the share of every key, and in another each key has a waiter. */
    private void printWaitingKeys(int keys) throws InterruptedException {
        try (RedisPermits here = RedisPermits.builder(network.url()).build();
                RedisPermits there = RedisPermits.builder(network.url()).build()) {
            List<Permit> held = callEveryKey(limiter(there, "keys" + keys), keys).stream()
                    .map(CompletableFuture::join)
                    .toList();
            ConcurrencyLimiter limiter = limiter(here, "keys" + keys);
            List<CompletableFuture<Permit>> waiting = callEveryKey(limiter, keys);
            do {
                SECONDS.sleep(1);
            } while (limiter.stats().waiting() + limiter.stats().rejected() < keys);

            long scriptsBefore = server.scriptsRun();
            SECONDS.sleep(POLLING_SECONDS);
            long scriptsPerSecond = (server.scriptsRun() - scriptsBefore) / POLLING_SECONDS;

            List<Double> millis = new Random(1)
                    .ints(0, keys)
                    .distinct()
                    .limit(HAND_OVERS)
                    .mapToObj(key -> millisToHandOver(held.get(key), waiting.get(key)))
                    .sorted()
                    .toList();
            System.out.printf(
                    Locale.ROOT,
                    "%5d keys wait: %d scripts a second; a freed share is used in %.0f ms (median), %.0f ms at most%n",
                    keys,
                    scriptsPerSecond,
                    millis.get(HAND_OVERS / 2),
                    Collections.max(millis));
        }
    }

    private static double millisToHandOver(Permit held, CompletableFuture<Permit> waiting) {
        long start = System.nanoTime();
        held.close();
        waiting.join();
        return (System.nanoTime() - start) / 1e6;
    }

    private static List<CompletableFuture<Permit>> callEveryKey(ConcurrencyLimiter limiter, int keys) {
        return IntStream.range(0, keys)
                .mapToObj(key -> limiter.forKey(key).acquireAsync())
                .toList();
    }

    private static ConcurrencyLimiter limiter(RedisPermits redis, String name) {
        return ConcurrencyLimiter.builder(name)
                .maxConcurrent(LIMIT)
                .maxConcurrentPerKey(1)
                .queueSize(LIMIT)
                .queueSizePerKey(1)
                .queueTimeout(Duration.ofMinutes(1))
                .permitStore(redis.storeFor(name))
                .build();
    }
}
