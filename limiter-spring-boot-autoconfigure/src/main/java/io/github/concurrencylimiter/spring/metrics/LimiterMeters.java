package io.github.concurrencylimiter.spring.metrics;

import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Publishes every limiter and executor. */
public final class LimiterMeters implements MeterBinder {

    private final LimiterCatalog catalog;
    private final List<PolledMeters> keptAlive = new CopyOnWriteArrayList<>();

    /** Makes a binder for what the catalog holds. */
    public LimiterMeters(LimiterCatalog catalog) {
        this.catalog = catalog;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        PolledMeters polled = new PolledMeters(registry);
        keptAlive.add(polled);
        catalog.entries().forEach(entry -> new EntryMeters(entry, registry, polled).register());
    }
}
