package io.github.concurrencylimiter.spring.metrics;

import io.github.concurrencylimiter.Holder;
import io.github.concurrencylimiter.LimiterListener;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.spring.registry.CatalogEntry;
import io.github.concurrencylimiter.spring.registry.ClusterStores;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;

/**
 * The meters of one limiter or executor. All but the timers read its own counts when they are polled, so a call that
 * does not wait pays nothing for them.
 */
record EntryMeters(CatalogEntry entry, MeterRegistry registry, PolledMeters polled) {

    private static final String PREFIX = "concurrency.limiter.";

    void register() {
        gauge("running", "Permits that are taken", LimiterStats::running);
        gauge("running.peak", "The most permits that were taken in the last minute or two", LimiterStats::peakRunning);
        gauge("waiting", "Calls in the queue", LimiterStats::waiting);
        gauge("limit", "How many calls may run at once", LimiterStats::limit);
        gauge("queue.capacity", "How many calls may wait", LimiterStats::queueSize);
        counter("admitted", "Calls that were given a permit", tags(), LimiterStats::admitted);
        counter("cancelled", "Calls withdrawn from the queue", tags(), LimiterStats::cancelled);
        for (Reason reason : Reason.values()) {
            counter("rejected", "Calls that were turned away", tags("reason", reason), stats -> stats.rejected(reason));
        }
        registerTimes();
        if (!entry.isExecutor()) {
            registerLimiterOnly();
        }
        ClusterStores cluster = entry.cluster();
        if (cluster != null) {
            registerCluster(cluster);
        }
    }

    /** The holding times are there without tracking too, since it can be switched on at any moment. */
    private void registerTimes() {
        Timer waits = timer("wait", "Time in the queue, of the calls that waited");
        Timer holds = timer("held", "Time for which calls held a permit, while holders are tracked");
        entry.control().addListener(new TimeRecorder(waits, holds));
        polled.longestTime(
                PREFIX + "held.longest",
                "For how long the oldest holder has had its permit, while holders are tracked",
                tags(),
                this::oldestHolderNanos);
    }

    private double oldestHolderNanos() {
        if (!entry.control().stats().trackHolders()) {
            return Double.NaN;
        }
        List<Holder> holders = entry.control().holders();
        return holders.isEmpty() ? 0 : (double) holders.get(0).heldFor().toNanos();
    }

    private void registerLimiterOnly() {
        counter("would.reject", "Calls that only observe-only let in", tags(), LimiterStats::wouldReject);
        for (Priority priority : Priority.values()) {
            counter(
                    "shed",
                    "Calls that were turned away, by priority",
                    tags("priority", priority),
                    stats -> stats.rejected(priority));
        }
    }

    private void registerCluster(ClusterStores cluster) {
        gauge(
                "cluster.running",
                "Permits that all JVMs together had taken when this one last asked",
                stats -> stats.clusterRunning().stream()
                        .asDoubleStream()
                        .findAny()
                        .orElse(Double.NaN));
        polled.gauge(
                PREFIX + "redis.reachable",
                "1 if Redis answered when this limiter last asked, otherwise 0",
                tags(),
                () -> cluster.isReachable(entry.name()) ? 1 : 0,
                Math::min);
        polled.counter(
                PREFIX + "redis.leases.lost", "Running calls whose lease Redis turned out not to have", tags(), () ->
                        (double) cluster.lostLeases(entry.name()));
    }

    private void gauge(String name, String description, ToDoubleFunction<LimiterStats> count) {
        polled.gauge(PREFIX + name, description, tags(), read(count), Double::sum);
    }

    private void counter(String name, String description, Iterable<Tag> tags, ToDoubleFunction<LimiterStats> count) {
        polled.counter(PREFIX + name, description, tags, read(count));
    }

    private Timer timer(String name, String description) {
        return Timer.builder(PREFIX + name)
                .description(description)
                .tags(tags())
                .register(registry);
    }

    private DoubleSupplier read(ToDoubleFunction<LimiterStats> count) {
        return () -> count.applyAsDouble(entry.control().stats());
    }

    // Not Tags, for which Boot 4's Micrometer has overloads that Boot 3's lacks.
    private Iterable<Tag> tags() {
        return Tags.of("name", entry.name());
    }

    private Iterable<Tag> tags(String key, Enum<?> value) {
        return Tags.concat(tags(), key, value.name().toLowerCase(Locale.ROOT));
    }

    /** Equal for the same timers, so that binding to a registry twice records each time once. */
    private record TimeRecorder(Timer waits, Timer holds) implements LimiterListener {

        @Override
        public void onWaitFinished(String limiterName, Duration waited) {
            waits.record(waited);
        }

        @Override
        public void onPermitReturned(String limiterName, Duration held) {
            holds.record(held);
        }

        // Timers of two registries are equal if their names and tags are.
        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean equals(Object other) {
            return other instanceof TimeRecorder recorder && recorder.waits == waits && recorder.holds == holds;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(waits);
        }
    }
}
