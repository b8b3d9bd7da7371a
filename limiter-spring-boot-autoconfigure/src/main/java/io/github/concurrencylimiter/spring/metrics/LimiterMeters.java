package io.github.concurrencylimiter.spring.metrics;

import io.github.concurrencylimiter.LimiterListener;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.spring.support.CatalogEntry;
import io.github.concurrencylimiter.spring.support.ClusterStores;
import io.github.concurrencylimiter.spring.support.LimiterCatalog;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/**
 * Publishes every limiter and executor. The meters read the limiter's own counts when they are polled, so a call that
 * does not wait pays nothing for them. They refer to their entry weakly; the catalog keeps it alive.
 */
public final class LimiterMeters implements MeterBinder {

    private static final String PREFIX = "concurrency.limiter.";
    private static final String NAME = "name";

    private final LimiterCatalog catalog;

    /** Makes a binder for what the catalog holds. */
    public LimiterMeters(LimiterCatalog catalog) {
        this.catalog = catalog;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        for (CatalogEntry entry : catalog.entries()) {
            bindCounts(entry, registry);
            bindWait(entry, registry);
            ClusterStores cluster = entry.cluster();
            if (cluster != null) {
                bindRedis(entry.name(), cluster, registry);
            }
        }
    }

    private static void bindRedis(String name, ClusterStores cluster, MeterRegistry registry) {
        Gauge.builder(PREFIX + "redis.reachable", cluster, stores -> stores.isReachable() ? 1 : 0)
                .description("1 if Redis answered when it was last asked, otherwise 0")
                .tag(NAME, name)
                .register(registry);
        FunctionCounter.builder(PREFIX + "redis.leases.lost", cluster, stores -> (double) stores.lostLeases(name))
                .description("Running calls whose lease Redis turned out not to have")
                .tag(NAME, name)
                .register(registry);
    }

    private static void bindCounts(CatalogEntry entry, MeterRegistry registry) {
        gauge(entry, "running", "Calls that hold a permit", LimiterStats::running)
                .register(registry);
        gauge(entry, "waiting", "Calls in the queue", LimiterStats::waiting).register(registry);
        gauge(entry, "limit", "How many calls may run at once", LimiterStats::limit)
                .register(registry);
        gauge(entry, "queue.capacity", "How many calls may wait", LimiterStats::queueSize)
                .register(registry);
        counter(entry, "admitted", "Calls that were given a permit", LimiterStats::admitted)
                .register(registry);
        counter(entry, "cancelled", "Calls withdrawn from the queue", LimiterStats::cancelled)
                .register(registry);
        for (Reason reason : Reason.values()) {
            counter(entry, "rejected", "Calls that were turned away", stats -> stats.rejected(reason))
                    .tag("reason", reason.name().toLowerCase(Locale.ROOT))
                    .register(registry);
        }
    }

    private static void bindWait(CatalogEntry entry, MeterRegistry registry) {
        Timer wait = Timer.builder(PREFIX + "wait")
                .description("Time in the queue, of the calls that waited")
                .tag(NAME, entry.name())
                .register(registry);
        entry.addListener().accept(new WaitRecorder(wait));
    }

    private static Gauge.Builder<CatalogEntry> gauge(
            CatalogEntry entry, String name, String description, ToDoubleFunction<LimiterStats> count) {
        return Gauge.builder(PREFIX + name, entry, read(count))
                .description(description)
                .tag(NAME, entry.name());
    }

    private static FunctionCounter.Builder<CatalogEntry> counter(
            CatalogEntry entry, String name, String description, ToDoubleFunction<LimiterStats> count) {
        return FunctionCounter.builder(PREFIX + name, entry, read(count))
                .description(description)
                .tag(NAME, entry.name());
    }

    private static ToDoubleFunction<CatalogEntry> read(ToDoubleFunction<LimiterStats> count) {
        return entry -> count.applyAsDouble(entry.stats().get());
    }

    /** Equal for one timer, so that binding to a registry twice records each wait once. */
    private record WaitRecorder(Timer timer) implements LimiterListener {

        @Override
        public void onWaitFinished(String limiterName, Duration waited) {
            timer.record(waited);
        }

        // Timers of two registries are equal if their names and tags are.
        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean equals(Object other) {
            return other instanceof WaitRecorder recorder && recorder.timer == timer;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(timer);
        }
    }
}
