package io.github.concurrencylimiter.spring.settings;

import static io.github.concurrencylimiter.spring.settings.SettingSchema.full;
import static io.github.concurrencylimiter.spring.settings.SettingText.format;

import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.SaturationPolicy;
import io.github.concurrencylimiter.spring.diagnostics.Mistakes;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Executor;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Instance;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Scope;
import java.util.Map;
import java.util.Objects;

/**
 * Joins the settings of one instance or executor with what it inherits, and checks that they fit together.
 *
 * <p>An entry's own setting must be able to act. What it needs must have been written somewhere, though it may say 0,
 * false or local: that is how a profile switches a feature off. A default that cannot act is passed over.
 */
final class EntryRules {

    /** What switches each feature off, for a message's advice. A reserve is off at 0. */
    private static final Map<String, String> OFF =
            Map.of("adaptive", "false", "observe-only", "false", "scope", "local", "queue-order", "fair");

    private final SettingGroup own;
    private final SettingGroup defaults;
    private final Mistakes mistakes;
    private final Map<String, Object> values;

    EntryRules(SettingGroup own, SettingGroup defaults, Mistakes mistakes) {
        this.own = own;
        this.defaults = defaults;
        this.mistakes = mistakes;
        this.values = defaults.values();
        values.putAll(own.values());
    }

    Instance instance() {
        boolean hasMax = requireMax(", or " + full("defaults.max-concurrent") + ".");
        boolean cluster = is("scope", Scope.CLUSTER);
        if (!own.has("adaptive") && (number("max-concurrent") == 0 || (cluster && own.has("scope")))) {
            values.remove("adaptive");
        }
        values.putIfAbsent("adaptive", false);
        boolean adaptive = is("adaptive", true);
        boolean observes = is("observe-only", true);
        boolean perKey = values.containsKey("max-concurrent-per-key");
        // These can always act, since a running limiter can be given a queue.
        needs("queue-timeout", "queue-size", true);
        needs("queue-order", "queue-size", true);
        needs("queue-size-per-key", "queue-size", true);
        needs("queue-size-per-key", "max-concurrent-per-key", perKey);
        needs("key-share", "max-concurrent-per-key", perKey);
        needs("min-concurrent", "adaptive: true", adaptive);
        needs("outage-max-concurrent", "scope: cluster", cluster);
        refuseIf(adaptive && cluster, "adaptive", "scope", "a limit that JVMs share cannot be adaptive");
        refuseIf(observes && cluster, "observe-only", "scope", "a limit that JVMs share cannot only observe");
        refuseIf(observes && adaptive, "observe-only", "adaptive", "a limit that is not enforced cannot adapt");
        if (adaptive && hasMax) {
            checkFloor();
        }
        if (number("reserved-for-high") > 0 || number("reserved-for-normal") > 0) {
            checkReserves(adaptive ? "min-concurrent" : "max-concurrent");
        }
        checkTracking();
        return SettingGroup.bind(values, Instance.class);
    }

    Executor executor() {
        requireMax(". Executors inherit nothing from the defaults.");
        if (!is("saturation-policy", SaturationPolicy.BLOCK)) {
            if (own.has("block-timeout") && !isPolicySwitched()) {
                doesNothing("block-timeout", "saturation-policy: block");
            }
            values.remove("block-timeout");
        }
        checkTracking();
        return SettingGroup.bind(values, Executor.class);
    }

    private boolean requireMax(String otherwise) {
        boolean hasMax = values.containsKey("max-concurrent");
        if (!hasMax) {
            mistakes.add(own.subject() + " has no max-concurrent.", "Set " + keyOf("max-concurrent") + otherwise);
        }
        return hasMax;
    }

    /** Refuses an own setting if the needed one is written nowhere. Drops it, own or inherited, if it cannot act. */
    private void needs(String setting, String needed, boolean canAct) {
        String name = needed.split(":", 2)[0];
        if (own.has(setting)
                && own.group(name).written().or(defaults.group(name)::written).isEmpty()) {
            doesNothing(setting, needed);
        }
        if (!canAct) {
            values.remove(setting);
        }
    }

    /** Whether a profile or a placeholder chose the policy, so that the timeout may serve in another deployment. */
    private boolean isPolicySwitched() {
        Property timeout = own.group("block-timeout").written().orElseThrow();
        return own.group("saturation-policy")
                .written()
                .filter(policy ->
                        policy.rank() < timeout.rank() || policy.text().contains("${"))
                .isPresent();
    }

    private void checkFloor() {
        int max = number("max-concurrent");
        if (!own.has("min-concurrent")) {
            values.put("min-concurrent", Math.max(1, Math.min(number("min-concurrent"), max)));
        }
        if (max < number("min-concurrent")) {
            mistakes.add(
                    stated("max-concurrent") + ", below the adaptive limit's min-concurrent of "
                            + number("min-concurrent") + ".",
                    "Raise " + keyOf("max-concurrent") + ", lower min-concurrent (to 1 at the least), or set adaptive"
                            + " to false.");
        }
    }

    private void checkReserves(String limit) {
        long reserved = (long) number("reserved-for-high") + number("reserved-for-normal");
        String reserve = number("reserved-for-high") > 0 ? "reserved-for-high" : "reserved-for-normal";
        refuseIf(is("scope", Scope.CLUSTER), reserve, "scope", "a limit that JVMs share can have no reserve");
        refuseIf(is("queue-order", QueueOrder.UNFAIR), reserve, "queue-order", "that order knows no priorities");
        if (values.containsKey(limit) && reserved >= number(limit)) {
            mistakes.add(
                    stated(reserve) + ". Together the reserves must be below " + limit + ", which is " + number(limit)
                            + ".",
                    "Lower the reserves of " + full(own.key()) + ", or raise its " + limit + ".");
        }
    }

    /** A warning needs tracking. Where one of the two is inherited, the entry's own word decides. */
    private void checkTracking() {
        if (is("track-holders", false) && values.containsKey("warn-if-held-for")) {
            boolean ownWarning = own.has("warn-if-held-for");
            if (ownWarning == own.has("track-holders")) {
                mistakes.add(
                        stated("track-holders") + ", but warn-if-held-for needs tracking.", "Remove one of the two.");
            }
            values.remove(ownWarning ? "track-holders" : "warn-if-held-for");
        }
    }

    private void doesNothing(String setting, String needed) {
        mistakes.add(
                subjectOf(setting) + " does nothing without " + needed + ".",
                "Set " + keyOf(needed) + ", or remove " + setting + ".");
    }

    private void refuseIf(boolean clash, String first, String second, String reason) {
        if (clash) {
            mistakes.add(
                    stated(first) + " and " + stated(second) + ", but " + reason + ".",
                    "Set " + keyOf(first) + " to " + OFF.getOrDefault(first, "0") + ", or " + keyOf(second) + " to "
                            + OFF.get(second) + ".");
        }
    }

    private String stated(String setting) {
        return subjectOf(setting) + " is " + format(Objects.requireNonNull(values.get(setting)));
    }

    private String subjectOf(String setting) {
        return (own.has(setting) ? own : defaults).group(setting).subject();
    }

    private String keyOf(String setting) {
        return full(own.key() + "." + setting);
    }

    private boolean is(String setting, Object value) {
        return value.equals(values.get(setting));
    }

    private int number(String setting) {
        return (Integer) values.getOrDefault(setting, 0);
    }
}
