package io.github.concurrencylimiter.spring.registry;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.concurrencylimiter.spring.diagnostics.Mistakes;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Executor;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Instance;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Scope;
import io.github.concurrencylimiter.spring.settings.SettingText;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The settings that a running limiter or executor can change. One that was left out has its default. */
record LiveSettings(int maxConcurrent, int queueSize, Duration queueTimeout, boolean observeOnly) {

    static final Set<String> NAMES = Set.of("max-concurrent", "queue-size", "queue-timeout", "observe-only");

    private static final Duration DEFAULT_QUEUE_TIMEOUT = Duration.ofSeconds(30);

    static LiveSettings of(Record settings) {
        if (settings instanceof Executor executor) {
            return new LiveSettings(executor.maxConcurrent(), executor.queueSize(), DEFAULT_QUEUE_TIMEOUT, false);
        }
        Instance instance = (Instance) settings;
        return new LiveSettings(
                requireNonNull(instance.maxConcurrent()),
                requireNonNullElse(instance.queueSize(), 0),
                requireNonNullElse(instance.queueTimeout(), DEFAULT_QUEUE_TIMEOUT),
                requireNonNullElse(instance.observeOnly(), false));
    }

    /** These fit the new settings around them, but the limiter goes on with the ones that it started with. */
    void checkAgainst(Instance running, String key, Mistakes mistakes) {
        int floor = requireNonNullElse(running.minConcurrent(), 0);
        int reserved =
                requireNonNullElse(running.reservedForHigh(), 0) + requireNonNullElse(running.reservedForNormal(), 0);
        int least = Math.max(floor, reserved > 0 ? reserved + 1 : 0);
        if (maxConcurrent < least) {
            mistakes.add(
                    key + ".max-concurrent is " + maxConcurrent
                            + ", but the min-concurrent or the reserves with which the"
                            + " limiter started need at least " + least + ".",
                    "Raise it, or restart the application.");
        }
        if (observeOnly && (Objects.equals(running.adaptive(), true) || running.scope() == Scope.CLUSTER)) {
            mistakes.add(
                    key + ".observe-only is true, but the limiter started as adaptive or with scope: cluster.",
                    "Set it to false, or restart the application.");
        }
    }

    /** Sets those that differ from the earlier ones, and says which. Enforcing ends first and begins last. */
    String applyTo(CatalogEntry entry, LiveSettings earlier) {
        StringJoiner changes = new StringJoiner(", ");
        if (observeOnly) {
            set("observe-only", earlier.observeOnly, true, entry.setObserveOnly(), changes);
        }
        set("max-concurrent", earlier.maxConcurrent, maxConcurrent, entry.setMaxConcurrent()::accept, changes);
        set("queue-timeout", earlier.queueTimeout, queueTimeout, entry.setQueueTimeout(), changes);
        set("queue-size", earlier.queueSize, queueSize, entry.setQueueSize()::accept, changes);
        if (!observeOnly) {
            set("observe-only", earlier.observeOnly, false, entry.setObserveOnly(), changes);
        }
        return changes.toString();
    }

    private static <T> void set(String name, T earlier, T value, @Nullable Consumer<T> setter, StringJoiner changes) {
        if (setter != null && !value.equals(earlier)) {
            setter.accept(value);
            changes.add(name + "=" + SettingText.format(value));
        }
    }
}
