package io.github.concurrencylimiter.spring.metrics;

import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.config.MeterFilter;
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
        PolledMeters polled = new PolledMeters();
        keptAlive.add(polled);
        catalog.entries().forEach(entry -> new EntryMeters(entry, registry, polled).register());
        polled.bindTo(registry);
    }

    /**
     * Micrometer counts each event of an observation under the tags so far, and so under {@code status=200} for a
     * request that is about to be refused. This drops those meters, which unlike ours have no description.
     */
    public static MeterFilter withoutEventCounters() {
        return MeterFilter.deny(id -> id.getDescription() == null
                && (id.getName().endsWith("." + ObservationEvents.WAITED)
                        || id.getName().endsWith("." + ObservationEvents.REJECTED)));
    }
}
