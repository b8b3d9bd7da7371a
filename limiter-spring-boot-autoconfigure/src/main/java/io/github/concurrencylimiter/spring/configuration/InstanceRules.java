package io.github.concurrencylimiter.spring.configuration;

import static io.github.concurrencylimiter.spring.configuration.SettingSchema.full;

import io.github.concurrencylimiter.spring.configuration.ConcurrencyLimiterProperties.Instance;
import io.github.concurrencylimiter.spring.configuration.ConcurrencyLimiterProperties.Scope;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Joins one instance's settings with the defaults, and checks that they fit together.
 *
 * <p>An instance's own setting must be able to act. What it needs must have been written somewhere, though it may say
 * 0, false or local: that is how a profile switches a feature off. A default that cannot act is passed over.
 */
final class InstanceRules {

    private record Need(String setting, String needs, String value) {}

    private static final List<Need> NEEDS = List.of(
            new Need("queue-timeout", "queue-size", ""),
            new Need("queue-order", "queue-size", ""),
            new Need("queue-size-per-key", "queue-size", ""),
            new Need("queue-size-per-key", "max-concurrent-per-key", ""),
            new Need("min-concurrent", "adaptive", ": true"),
            new Need("outage-max-concurrent", "scope", ": cluster"));

    private final String key;
    private final SettingValues values;
    private final Mistakes mistakes;

    InstanceRules(String key, SettingValues values, Mistakes mistakes) {
        this.key = key;
        this.values = values;
        this.mistakes = mistakes;
    }

    Instance resolve(Instance defaults) {
        NEEDS.forEach(this::check);
        Instance own = values.bind(key, Instance.class);
        Integer max = either(own.maxConcurrent(), defaults.maxConcurrent());
        if (max == null) {
            mistakes.add(
                    values.subjectOf(key) + " has no max-concurrent.",
                    "Set " + full(key) + ".max-concurrent, or " + full("defaults.max-concurrent") + ".");
            return own;
        }
        Scope scope = either(own.scope(), defaults.scope());
        boolean cluster = scope == Scope.CLUSTER;
        boolean adaptive = own.adaptive() != null
                ? own.adaptive()
                : Objects.equals(defaults.adaptive(), true) && max > 0 && own.scope() != Scope.CLUSTER;
        if (adaptive && cluster) {
            mistakes.add(
                    subjectOf("adaptive") + " is true and " + subjectOf("scope")
                            + " is cluster, but a limit that JVMs share cannot be adaptive.",
                    "Set " + full(key) + ".adaptive to false, or " + full(key) + ".scope to local.");
        }
        Integer perKey = either(own.maxConcurrentPerKey(), defaults.maxConcurrentPerKey());
        return new Instance(
                max,
                either(own.queueSize(), defaults.queueSize()),
                either(own.queueTimeout(), defaults.queueTimeout()),
                either(own.queueOrder(), defaults.queueOrder()),
                perKey,
                perKey != null ? either(own.queueSizePerKey(), defaults.queueSizePerKey()) : null,
                adaptive,
                adaptive ? floor(own, defaults, max) : null,
                scope,
                cluster ? either(own.outageMaxConcurrent(), defaults.outageMaxConcurrent()) : null);
    }

    private int floor(Instance own, Instance defaults, int max) {
        int inherited = Math.min(Objects.requireNonNullElse(defaults.minConcurrent(), 1), Math.max(max, 1));
        int floor = Objects.requireNonNullElse(own.minConcurrent(), inherited);
        if (max < floor) {
            mistakes.add(
                    subjectOf("max-concurrent") + " is " + max + ", below the adaptive limit's min-concurrent of "
                            + floor + ".",
                    "Raise " + full(key) + ".max-concurrent, lower min-concurrent (to 1 at the least), or set adaptive"
                            + " to false.");
        }
        return floor;
    }

    private void check(Need need) {
        if (written(need.needs()).isEmpty()) {
            values.given(key + "." + need.setting())
                    .ifPresent(setting -> mistakes.add(
                            setting.subject() + " does nothing without " + need.needs() + need.value() + ".",
                            "Set " + full(key) + "." + need.needs() + need.value() + ", or remove " + need.setting()
                                    + "."));
        }
    }

    private Optional<Setting> written(String setting) {
        return values.written(key + "." + setting).or(() -> values.written("defaults." + setting));
    }

    private String subjectOf(String setting) {
        return values.given(key + "." + setting)
                .or(() -> values.given("defaults." + setting))
                .orElseThrow()
                .subject();
    }

    private static <T> @Nullable T either(@Nullable T own, @Nullable T inherited) {
        return own != null ? own : inherited;
    }
}
