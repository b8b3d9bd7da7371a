package io.github.concurrencylimiter.spring.settings;

import static io.github.concurrencylimiter.spring.settings.LimiterNames.asKey;
import static io.github.concurrencylimiter.spring.settings.SettingSchema.full;
import static java.util.function.Predicate.not;

import io.github.concurrencylimiter.spring.diagnostics.Mistakes;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Executor;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Instance;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Checks that nothing required is missing and that the settings fit together, and makes the records of them. */
record SettingRules(SettingGroup root, Mistakes mistakes) {

    ConcurrencyLimiterProperties toProperties(EntryNames instanceNames, EntryNames executorNames) {
        Map<String, Instance> instances = new LinkedHashMap<>();
        for (String name : instanceNames.all()) {
            instances.put(name, new EntryRules(entry("instances", name), root.group("defaults"), mistakes).instance());
        }
        Map<String, Executor> executors = new LinkedHashMap<>();
        for (String name : executorNames.all()) {
            SettingGroup executor = entry("executors", name);
            // It inherits nothing, so it stands in for its own defaults.
            executors.put(name, new EntryRules(executor, executor, mistakes).executor());
            String instance = instanceNames.spellingOf(name, false);
            if (instances.containsKey(instance)) {
                mistakes.add(LimiterNames.nameTaken(
                        name, entry("instances", instance).subject(), executor.subject()));
            }
        }
        checkList("pointcuts", "expression");
        checkList("web.routes", "path");
        checkList("clients", "url");
        mistakes.throwIfAny();
        Map<String, Object> values = root.values();
        // The maps go in whole, since Boot would change the names in them.
        values.keySet().removeIf(key -> key.startsWith("instances.") || key.startsWith("executors."));
        values.put("instances", Collections.unmodifiableMap(instances));
        values.put("executors", Collections.unmodifiableMap(executors));
        return SettingGroup.bind(values, ConcurrencyLimiterProperties.class);
    }

    private SettingGroup entry(String map, String name) {
        return root.group(map + "." + asKey(name));
    }

    /** Each entry of a list has a limiter, and one setting that selects its calls. */
    private void checkList(String list, String selector) {
        for (SettingGroup entry : root.group(list).items()) {
            List<String> missing =
                    Stream.of(selector, "limiter").filter(not(entry::has)).toList();
            if (!missing.isEmpty()) {
                mistakes.add(
                        entry.subject() + " has no " + String.join(" and no ", missing) + ".",
                        "Give each entry of " + full(list) + " its " + selector + " and limiter. A list is numbered"
                                + " from 0 and comes whole from one source, so a profile or variable that changes an"
                                + " entry must repeat the rest.");
                return;
            }
            entry.group("methods").items().stream()
                    .filter(method -> method.value().isEmpty())
                    .findFirst()
                    .ifPresent(method -> mistakes.add(
                            method.subject() + " has no value.", "Number the list from 0, and leave no gap."));
        }
    }
}
