package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.fixtures.Eventually;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * Counts the permits of one limiter that are used in several JVMs, with no help from Redis or the limiter.
 *
 * <p>A call counts from when it reports, which is after its admission, until it is told to finish, which is before its
 * release. So a count above the limit is a breach.
 */
final class Observer implements AutoCloseable {

    static final String NO_KEY = "-";

    /** What every JVM is given. */
    record Setup(
            String url, boolean cluster, Duration lease, Duration timeout, int limit, int limitPerKey, int reserve) {

        Setup(String url, boolean cluster, Duration lease, Duration timeout, int limit, int limitPerKey) {
            this(url, cluster, lease, timeout, limit, limitPerKey, 0);
        }
    }

    record Call(Jvm jvm, String id, String key, int weight, Priority priority) {}

    /** Several JVMs start and load Lettuce at once, beside other tests. */
    private static final Duration PATIENCE_WITH_A_START = Duration.ofMinutes(1);

    private static final AtomicInteger LIMITERS = new AtomicInteger();

    final String name = "fleet" + LIMITERS.incrementAndGet();

    private final List<Jvm> jvms;
    private final Deque<Call> running = new ArrayDeque<>();
    private final Map<String, Integer> peakByKey = new HashMap<>();
    private final Map<Jvm, Set<String>> heard = new HashMap<>();
    private final Setup setup;
    private int peak;
    private int rejections;
    private boolean finishAtOnce;

    Observer(List<Jvm> jvms, Setup setup) {
        this.jvms = new ArrayList<>();
        this.setup = setup;
        join(jvms);
    }

    synchronized void join(List<Jvm> newcomers) {
        jvms.addAll(newcomers);
        String order = "connect %s %s %s %s %s %s %s"
                .formatted(
                        setup.url,
                        setup.cluster,
                        setup.lease,
                        setup.timeout,
                        setup.limit,
                        setup.limitPerKey,
                        setup.reserve);
        for (Jvm jvm : newcomers) {
            jvm.listen(name, words -> hear(jvm, words));
            jvm.send(name + " " + order);
        }
        await(
                "connected",
                () -> newcomers.stream().allMatch(jvm -> heardFrom(jvm).contains("connected")),
                PATIENCE_WITH_A_START);
    }

    private synchronized void hear(Jvm jvm, String[] words) {
        if (!words[1].equals("running")) {
            rejections += words[1].equals("rejected") ? 1 : 0;
            heardFrom(jvm).add(String.join(" ", List.of(words).subList(1, words.length)));
        } else {
            Call call = new Call(jvm, words[2], words[3], Integer.parseInt(words[4]), Priority.valueOf(words[5]));
            running.add(call);
            peak = Math.max(peak, permitsInUse());
            int sameKey = running.stream()
                    .filter(other -> other.key.equals(call.key))
                    .mapToInt(Call::weight)
                    .sum();
            peakByKey.merge(call.key, sameKey, Math::max);
            if (finishAtOnce) {
                finishAll();
            }
        }
        notifyAll();
    }

    private Set<String> heardFrom(Jvm jvm) {
        return heard.computeIfAbsent(jvm, unused -> new HashSet<>());
    }

    void addCallers(Jvm jvm, int callers, String key) {
        addCallers(jvm, callers, key, 1, Priority.NORMAL);
    }

    void addCallers(Jvm jvm, int callers, String key, int weight, Priority priority) {
        for (int i = 0; i < callers; i++) {
            jvm.send(name + " call " + key + " " + weight + " " + priority);
        }
    }

    void addCallersEverywhere(int callers, String key) {
        jvms.forEach(jvm -> addCallers(jvm, callers, key));
    }

    synchronized List<Call> running() {
        return List.copyOf(running);
    }

    synchronized int permitsInUse() {
        return running.stream().mapToInt(Call::weight).sum();
    }

    synchronized int rejections() {
        return rejections;
    }

    /** Forgets the peak so far. */
    synchronized void restartPeak() {
        peak = permitsInUse();
    }

    synchronized void changeLimit(Jvm jvm, int limit) {
        heard.clear();
        jvm.send(name + " change " + limit);
        await("changed", () -> heardFrom(jvm).contains("changed"));
    }

    /** The limit in force in each JVM. */
    synchronized List<Integer> limits() {
        heard.clear();
        jvms.forEach(jvm -> jvm.send(name + " limit"));
        await("the limits", () -> reports("limit ").size() == jvms.size());
        return reports("limit ").stream()
                .map(line -> Integer.valueOf(line.substring("limit ".length())))
                .toList();
    }

    synchronized int peak() {
        return peak;
    }

    synchronized int peak(String key) {
        return peakByKey.getOrDefault(key, 0);
    }

    synchronized void awaitRunning(int permits) {
        await(
                permits + " permits in use",
                () -> permitsInUse() >= permits,
                peak == 0 ? PATIENCE_WITH_A_START : Eventually.PATIENCE);
    }

    /** Finishes the oldest call whenever so many permits are in use, and gives the calls that it finished. */
    synchronized List<Call> handOver(int times, int whenRunning) {
        List<Call> finished = new ArrayList<>();
        for (int i = 0; i < times; i++) {
            awaitRunning(whenRunning);
            finished.add(finishOldest());
        }
        awaitRunning(whenRunning);
        return finished;
    }

    synchronized void finishAll() {
        while (!running.isEmpty()) {
            finishOldest();
        }
    }

    private Call finishOldest() {
        Call call = running.remove();
        call.jvm.send(name + " finish " + call.id);
        return call;
    }

    /** Lets calls end as fast as they start, or holds them again. */
    synchronized void finishAtOnce(boolean atOnce) {
        finishAtOnce = atOnce;
        if (atOnce) {
            finishAll();
        }
    }

    synchronized void kill(Jvm jvm) {
        jvms.remove(jvm);
        running.removeIf(call -> call.jvm == jvm);
        jvm.process.destroyForcibly().onExit().join();
    }

    /** Waits until every JVM has said this from now on. */
    synchronized void awaitFromAll(String line) {
        heard.clear();
        await(line, () -> allSaid(line));
    }

    /** A JVM that has just started may need several attempts to connect. */
    void awaitReachable() {
        Eventually.await()
                .atMost(PATIENCE_WITH_A_START)
                .untilAsserted(() -> assertThat(states()).allMatch(state -> state.contains("reachable=true")));
    }

    void awaitState(String state) {
        eventually(() -> assertThat(states()).containsOnly("state " + state));
    }

    synchronized List<String> states() {
        heard.clear();
        jvms.forEach(jvm -> jvm.send(name + " report"));
        await("a report", () -> reports("state").size() == jvms.size());
        return reports("state");
    }

    private List<String> reports(String start) {
        return jvms.stream()
                .flatMap(jvm -> heardFrom(jvm).stream())
                .filter(line -> line.startsWith(start))
                .toList();
    }

    /** Stops the callers. It returns only if none of them hangs, and the JVMs stay connected. */
    synchronized void drain() {
        finishAtOnce(true);
        ask("drain", "drained running=0,waiting=0");
    }

    @Override
    public synchronized void close() {
        finishAtOnce(true);
        ask("close", "closed");
    }

    private synchronized void ask(String order, String answer) {
        jvms.forEach(jvm -> jvm.send(name + " " + order));
        awaitFromAll(answer);
    }

    private boolean allSaid(String line) {
        return jvms.stream().allMatch(jvm -> heardFrom(jvm).contains(line));
    }

    private void await(String what, BooleanSupplier condition) {
        await(what, condition, Eventually.PATIENCE);
    }

    private synchronized void await(String what, BooleanSupplier condition, Duration patience) {
        long deadline = System.nanoTime() + patience.toNanos();
        while (!condition.getAsBoolean()) {
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                throw new AssertionError("Expected " + what + ", but " + running.size() + " run, and heard " + heard);
            }
            try {
                NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException interrupted) {
                throw new AssertionError("Interrupted while expecting " + what, interrupted);
            }
        }
    }
}
