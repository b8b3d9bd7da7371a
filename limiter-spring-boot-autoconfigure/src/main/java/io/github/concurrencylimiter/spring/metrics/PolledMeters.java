package io.github.concurrencylimiter.spring.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.noop.NoopMeter;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleSupplier;

/**
 * The meters that are read when a registry is polled.
 *
 * <p>A {@code MeterFilter} that drops or rewrites a tag makes several of them one, and the registry would then read
 * only the first. Here that one meter reads them all. A registry refers to what it reads weakly, so the meters work for
 * as long as this object is kept.
 */
final class PolledMeters {

    private interface Kind {
        Meter register(String name, Iterable<Tag> tags, Sources sources, MeterRegistry registry);
    }

    private record Wanted(
            String name, Iterable<Tag> tags, DoubleSupplier source, DoubleBinaryOperator merge, Kind kind) {}

    private final List<Wanted> wanted = new ArrayList<>();
    private final IdentityHashMap<Meter, Sources> sourcesByMeter = new IdentityHashMap<>();

    void counter(String name, String description, Iterable<Tag> tags, DoubleSupplier total) {
        wanted.add(new Wanted(
                name,
                tags,
                total,
                Double::sum,
                (id, idTags, sources, registry) -> FunctionCounter.builder(id, sources, Sources::read)
                        .description(description)
                        .tags(idTags)
                        .register(registry)));
    }

    void gauge(String name, String description, Iterable<Tag> tags, DoubleSupplier value, DoubleBinaryOperator merge) {
        wanted.add(new Wanted(
                name,
                tags,
                value,
                merge,
                (id, idTags, sources, registry) -> Gauge.builder(id, sources, Sources::read)
                        .description(description)
                        .tags(idTags)
                        .register(registry)));
    }

    void longestTime(String name, String description, Iterable<Tag> tags, DoubleSupplier nanos) {
        wanted.add(new Wanted(
                name,
                tags,
                nanos,
                Math::max,
                (id, idTags, sources, registry) -> TimeGauge.builder(id, sources, TimeUnit.NANOSECONDS, Sources::read)
                        .description(description)
                        .tags(idTags)
                        .register(registry)));
    }

    void bindTo(MeterRegistry registry) {
        register(wanted, registry);
    }

    private void register(List<Wanted> meters, MeterRegistry registry) {
        Map<Meter.Id, Wanted> registered = new LinkedHashMap<>();
        for (Wanted each : meters) {
            Sources own = new Sources(new CopyOnWriteArrayList<>(List.of(each.source())), each.merge());
            Meter meter = each.kind().register(each.name(), each.tags(), own, registry);
            Meter.Id id = meter.getId();
            Sources earlier = sourcesByMeter.putIfAbsent(meter, own);
            if (earlier != null) {
                earlier.all().add(each.source());
            } else if (!(meter instanceof NoopMeter)) {
                registered.put(id, new Wanted(id.getName(), id.getTags(), own::read, each.merge(), each.kind()));
            }
        }
        if (registry instanceof CompositeMeterRegistry composite) {
            // A member has filters of its own, and the composite does not tell which meters those made one.
            for (MeterRegistry member : composite.getRegistries()) {
                registered.keySet().forEach(member::removeByPreFilterId);
                register(List.copyOf(registered.values()), member);
            }
        }
    }

    /** What one meter reads. A source that has no value gives NaN, as does a meter none of whose sources has one. */
    private record Sources(List<DoubleSupplier> all, DoubleBinaryOperator merge) {

        double read() {
            return all.stream()
                    .mapToDouble(DoubleSupplier::getAsDouble)
                    .filter(value -> !Double.isNaN(value))
                    .reduce(merge)
                    .orElse(Double.NaN);
        }
    }
}
