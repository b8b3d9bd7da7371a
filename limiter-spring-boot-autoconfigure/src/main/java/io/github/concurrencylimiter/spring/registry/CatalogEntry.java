package io.github.concurrencylimiter.spring.registry;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Holder;
import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.LimiterListener;
import io.github.concurrencylimiter.LimiterStats;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A limiter or an executor, by what the two have in common.
 *
 * @param member the {@link ConcurrencyLimiter} or {@link LimitedExecutor}
 * @param declaredBy the setting or bean that it comes from, for messages
 * @param setQueueTimeout null for an executor, whose tasks never time out
 * @param setObserveOnly null for an executor, which always enforces its limit
 * @param cluster where the permits are, if the limiter has {@code scope: cluster}
 */
public record CatalogEntry(
        String name,
        Object member,
        String declaredBy,
        Supplier<LimiterStats> stats,
        Consumer<LimiterListener> addListener,
        IntConsumer setMaxConcurrent,
        IntConsumer setQueueSize,
        @Nullable Consumer<Duration> setQueueTimeout,
        Supplier<List<Holder>> holders,
        Consumer<Boolean> setTrackHolders,
        @Nullable Consumer<Boolean> setObserveOnly,
        @Nullable ClusterStores cluster) {

    static CatalogEntry of(ConcurrencyLimiter limiter, String declaredBy, @Nullable ClusterStores cluster) {
        return new CatalogEntry(
                limiter.name(),
                limiter,
                declaredBy,
                limiter::stats,
                limiter::addListener,
                limiter::setMaxConcurrent,
                limiter::setQueueSize,
                limiter::setQueueTimeout,
                limiter::holders,
                limiter::setTrackHolders,
                limiter::setObserveOnly,
                cluster);
    }

    static CatalogEntry of(LimitedExecutor executor, String declaredBy) {
        return new CatalogEntry(
                executor.name(),
                executor,
                declaredBy,
                executor::stats,
                executor::addListener,
                executor::setMaxConcurrent,
                executor::setQueueSize,
                null,
                executor::holders,
                executor::setTrackHolders,
                null,
                null);
    }

    /** Whether this is an executor and not a limiter. */
    public boolean isExecutor() {
        return member instanceof LimitedExecutor;
    }
}
