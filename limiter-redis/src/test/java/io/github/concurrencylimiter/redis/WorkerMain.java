package io.github.concurrencylimiter.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection;
import io.lettuce.core.cluster.RedisClusterClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * One JVM of a fleet. Its callers call a shared limiter over and over. Each call reports on standard output that it
 * runs, and goes on until standard input says that it may finish. The first word of every line names the limiter.
 * It also runs on the jars of the last release, which is never given an order that needs more than their API.
 */
final class WorkerMain {

    private static final Map<String, WorkerMain> BY_LIMITER = new ConcurrentHashMap<>();

    private final String name;
    private final RedisClusterClient cluster;
    private final RedisPermits redis;
    private final ConcurrencyLimiter limiter;
    private final Map<String, CompletableFuture<Boolean>> calls = new ConcurrentHashMap<>();
    private final AtomicLong callIds = new AtomicLong();
    private final List<CompletableFuture<?>> callers = new ArrayList<>();
    private volatile boolean draining;

    private WorkerMain(String[] words) {
        name = words[0];
        cluster = Boolean.parseBoolean(words[3]) ? RedisClusterClient.create(words[2]) : null;
        redis = (cluster == null ? RedisPermits.builder(words[2]) : RedisPermits.builder(cluster))
                .lease(Duration.parse(words[4]))
                .timeout(Duration.parse(words[5]))
                .build();
        limiter = ConcurrencyLimiter.builder(name)
                .maxConcurrent(Integer.parseInt(words[6]))
                .maxConcurrentPerKey(Integer.parseInt(words[7]))
                .reserve(Priority.HIGH, Integer.parseInt(words[8]))
                .queueSize(100)
                .queueSizePerKey(100)
                .queueTimeout(Duration.ofHours(1))
                .permitStore(redis.storeFor(name))
                .build();
    }

    public static void main(String[] args) throws IOException {
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = orders.readLine()) != null; ) {
            String[] words = line.split(" ", -1);
            WorkerMain worker = BY_LIMITER.get(words[0]);
            switch (words[1]) {
                case "connect" ->
                    Fixtures.daemon(() -> {
                        BY_LIMITER.put(words[0], new WorkerMain(words));
                        System.out.println(words[0] + " connected");
                    });
                case "call" -> worker.addCaller(words[2], Integer.parseInt(words[3]), Priority.valueOf(words[4]));
                case "change" -> Fixtures.daemon(() -> worker.change(Integer.parseInt(words[2])));
                case "limit" -> worker.say("limit " + worker.limiter.stats().limit());
                case "finish" -> worker.calls.remove(words[2]).complete(true);
                case "report" -> worker.report();
                case "drain" -> Fixtures.daemon(worker::drain);
                case "close" -> Fixtures.daemon(worker::close);
                default -> throw new IllegalArgumentException(line);
            }
        }
    }

    /** A HIGH caller never waits, so each of its calls shows whether a permit was there for it. */
    private void addCaller(String key, int weight, Priority priority) {
        Limiter target = (key.equals(Observer.NO_KEY) ? limiter : limiter.forKey(key))
                .withWeight(weight)
                .withPriority(priority)
                .withMaxWait(priority == Priority.HIGH ? Duration.ZERO : Duration.ofHours(1));
        callers.add(CompletableFuture.runAsync(
                () -> {
                    while (!draining) {
                        target.run(() -> work(key + " " + weight + " " + priority), this::backOff);
                    }
                },
                Fixtures::daemon));
    }

    private void work(String options) {
        String id = Long.toString(callIds.incrementAndGet());
        CompletableFuture<Boolean> mayFinish = new CompletableFuture<>();
        calls.put(id, mayFinish);
        say("running " + id + " " + options);
        mayFinish.join();
    }

    private void backOff(Rejection rejection) {
        say("rejected " + rejection.reason());
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }

    private void change(int limit) {
        limiter.setClusterMaxConcurrent(limit);
        say("changed");
    }

    private void report() {
        say("state reachable=" + redis.isReachable() + ",lost=" + redis.lostLeases(name));
    }

    private void drain() {
        draining = true;
        callers.forEach(CompletableFuture::join);
        say("drained running=" + limiter.stats().running() + ",waiting="
                + limiter.stats().waiting());
    }

    private void close() {
        draining = true;
        redis.close();
        if (cluster != null) {
            cluster.shutdown();
        }
        say("closed");
    }

    private void say(String words) {
        System.out.println(name + " " + words);
    }
}
