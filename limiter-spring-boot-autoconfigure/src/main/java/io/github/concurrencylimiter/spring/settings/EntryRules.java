package io.github.concurrencylimiter.spring.settings;

import static io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.PREFIX;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.shown;

import io.github.concurrencylimiter.SaturationPolicy;
import io.github.concurrencylimiter.spring.diagnostics.Mistakes;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Executor;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Instance;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Joins the settings of one instance or executor with what it inherits, and has its builder judge them.
 *
 * <p>An entry's own setting must be able to act. What it needs must have been written somewhere, though it may say 0,
 * false or local: that is how a profile switches a feature off. A default that cannot act is passed over.
 */
final class EntryRules {

    static final String DEFAULTS = PREFIX + ".defaults";

    private final SettingResolver written;
    private final Mistakes mistakes;
    private final String key;
    private final Set<String> own;
    private final Map<String, Object> values;

    EntryRules(SettingResolver written, Mistakes mistakes, String key, Record settings) {
        this.written = written;
        this.mistakes = mistakes;
        this.key = key;
        this.values = SettingText.settingsOf(settings);
        this.own = Set.copyOf(values.keySet());
    }

    Instance instance(Instance defaults) {
        SettingText.settingsOf(defaults).forEach(values::putIfAbsent);
        int max = (Integer) values.getOrDefault("max-concurrent", 0);
        boolean cluster = is("scope", Scope.CLUSTER);
        if (!own.contains("adaptive") && (max == 0 || (cluster && own.contains("scope")) || !is("adaptive", true))) {
            values.put("adaptive", false);
        }
        if (!own.contains("min-concurrent")) {
            values.computeIfPresent("min-concurrent", (name, min) -> Math.max(1, Math.min((Integer) min, max)));
        }
        values.putIfAbsent("min-concurrent", 1);
        boolean perKey = values.containsKey("max-concurrent-per-key");
        // These can always act, since a running limiter can be given a queue.
        Stream.of("queue-timeout", "queue-order", "queue-size-per-key")
                .forEach(each -> needs(each, "queue-size", true));
        needs("queue-size-per-key", "max-concurrent-per-key", perKey);
        needs("key-share", "max-concurrent-per-key", perKey);
        needs("min-concurrent", "adaptive: true", is("adaptive", true));
        needs("outage-max-concurrent", "scope: cluster", cluster);
        return checked(Instance.class, ", or " + DEFAULTS + ".max-concurrent.");
    }

    Executor executor() {
        if (own.contains("block-timeout") && !is("saturation-policy", SaturationPolicy.BLOCK)) {
            // Where a profile or a placeholder chose the policy, the timeout may serve in another deployment.
            Property policy = written.inForce.get(key + ".saturation-policy");
            Property timeout = written.inForce.getOrDefault(key + ".block-timeout", policy);
            if (policy == null
                    || timeout == null
                    || !(policy.rank() < timeout.rank() || policy.text().contains("${"))) {
                doesNothing("block-timeout", "saturation-policy: block");
            }
            values.remove("block-timeout");
        }
        return checked(Executor.class, ". Executors inherit nothing from the defaults.");
    }

    private <T extends Record> T checked(Class<T> type, String otherwise) {
        // A warning needs tracking. Where one of the two is inherited, the entry's own word decides.
        if (is("track-holders", false) && values.containsKey("warn-if-held-for")) {
            boolean ownWarning = own.contains("warn-if-held-for");
            if (ownWarning == own.contains("track-holders")) {
                mistakes.add(
                        subjectOf("track-holders") + " is false, but warn-if-held-for needs tracking.",
                        "Remove one of the two.");
            }
            values.remove(ownWarning ? "track-holders" : "warn-if-held-for");
        }
        T settings = SettingSchema.create(type, values);
        if (values.containsKey("max-concurrent")) {
            judge(() -> Builders.settingsOf(settings));
        } else {
            mistakes.add(
                    written.subject(key) + " has no max-concurrent.",
                    "Set " + shown(key) + ".max-concurrent" + otherwise);
        }
        return settings;
    }

    /** Reports a builder's refusal, with our key and its origin in place of each setting that it names. */
    void judge(Runnable builder) {
        try {
            builder.run();
        } catch (IllegalArgumentException refusal) {
            List<String> named = new ArrayList<>();
            String description = Builders.reword(refusal, setting -> {
                if (!values.containsKey(setting)) {
                    return setting;
                }
                named.add(shown(key) + "." + setting);
                return subjectOf(setting);
            });
            mistakes.add(description + ".", "Change " + String.join(" or ", named) + ".");
        }
    }

    /** Refuses an own setting if the needed one is written nowhere. Drops it, own or inherited, if it cannot act. */
    private void needs(String setting, String needed, boolean canAct) {
        String name = "." + needed.split(":", 2)[0];
        if (own.contains(setting) && Stream.of(key + name, DEFAULTS + name).noneMatch(written.origins::containsKey)) {
            doesNothing(setting, needed);
        }
        if (!canAct) {
            values.remove(setting);
        }
    }

    private void doesNothing(String setting, String needed) {
        mistakes.add(
                subjectOf(setting) + " does nothing without " + needed + ".",
                "Set " + shown(key) + "." + needed + ", or remove " + setting + ".");
    }

    private String subjectOf(String setting) {
        boolean inherited = !own.contains(setting) && written.origins.containsKey(DEFAULTS + "." + setting);
        written.origins.putIfAbsent(key + "." + setting, written.origins.get(key));
        return written.subject((inherited ? DEFAULTS : key) + "." + setting);
    }

    private boolean is(String setting, Object value) {
        return value.equals(values.get(setting));
    }
}
