package io.github.concurrencylimiter.spring.endpoint;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Holder;
import io.github.concurrencylimiter.KeyUsage;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.spring.registry.CatalogEntry;
import io.github.concurrencylimiter.spring.registry.ClusterStores;
import io.github.concurrencylimiter.spring.settings.SettingText;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * What the endpoint says of a limiter or an executor. The reports are maps, which look the same under every JSON library
 * and its settings.
 */
final class EntryReport {

    private static final int MOST_HOLDERS = 100;
    private static final int MOST_KEYS = 10;
    private static final int LONGEST_KEY = 200;

    private EntryReport() {}

    /** The settings and counts. */
    static Map<String, Object> summary(CatalogEntry entry) {
        LimiterStats stats = entry.control().stats();
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", entry.name());
        fields.put("type", entry.isExecutor() ? "executor" : "limiter");
        fields.put("limit", stats.limit());
        boolean shared = entry.control().settings().isShared();
        fields.put("maxConcurrent", shared ? stats.limit() : stats.maxConcurrent());
        if (shared) {
            fields.put("configuredMaxConcurrent", stats.maxConcurrent());
        }
        entry.control().settings().maxConcurrentPerKey().ifPresent(share -> fields.put("maxConcurrentPerKey", share));
        fields.put("queueSize", stats.queueSize());
        if (!entry.isExecutor()) {
            fields.put("queueTimeout", SettingText.format(stats.queueTimeout()));
            fields.put("observeOnly", stats.observeOnly());
        }
        fields.put("trackHolders", stats.trackHolders());
        fields.put("running", stats.running());
        fields.put("peakRunning", stats.peakRunning());
        fields.put("waiting", stats.waiting());
        fields.put("admitted", stats.admitted());
        fields.put("cancelled", stats.cancelled());
        fields.put("rejected", stats.rejected());
        fields.put("rejectedByReason", countsBy(Reason.values(), stats::rejected));
        if (!entry.isExecutor()) {
            fields.put("rejectedByPriority", countsBy(Priority.values(), stats::rejected));
            fields.put("wouldReject", stats.wouldReject());
        }
        stats.clusterRunning().ifPresent(running -> fields.put("clusterRunning", running));
        ClusterStores cluster = entry.cluster();
        if (cluster != null) {
            fields.put("redisReachable", cluster.isReachable(entry.name()));
            fields.put("lostLeases", cluster.lostLeases(entry.name()));
        }
        return fields;
    }

    /** The summary, the oldest holders and the busiest keys. */
    static Map<String, Object> detail(CatalogEntry entry) {
        Map<String, Object> fields = summary(entry);
        fields.put(
                "holders",
                entry.control().holders().stream()
                        .limit(MOST_HOLDERS)
                        .map(EntryReport::describe)
                        .toList());
        if (entry.control() instanceof ConcurrencyLimiter limiter
                && limiter.settings().takesKeys()) {
            fields.put(
                    "topKeys",
                    limiter.topKeys(MOST_KEYS).stream()
                            .map(usage -> describe(usage, entry.showsKeys()))
                            .toList());
        }
        return fields;
    }

    private static Map<String, Object> describe(KeyUsage usage, boolean showsKeys) {
        String key = String.valueOf(usage.key());
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("key", showsKeys ? key.substring(0, Math.min(key.length(), LONGEST_KEY)) : shortDigest(key));
        fields.put("running", usage.running());
        fields.put("waiting", usage.waiting());
        return fields;
    }

    /** Whoever knows a key can work this out with {@code sha256sum}. */
    private static String shortDigest(String key) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(key.getBytes(StandardCharsets.UTF_8));
            return HexFormat.of().formatHex(digest, 0, 4);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }

    private static Map<String, Object> describe(Holder holder) {
        Map<String, Object> fields = new LinkedHashMap<>();
        String origin = holder.origin();
        if (origin != null) {
            fields.put("origin", origin);
        }
        fields.put("thread", holder.thread());
        fields.put("heldForMillis", holder.heldFor().toMillis());
        return fields;
    }

    private static <E extends Enum<E>> Map<String, Long> countsBy(E[] values, ToLongFunction<E> count) {
        Map<String, Long> counts = new LinkedHashMap<>();
        for (E value : values) {
            counts.put(value.name().toLowerCase(Locale.ROOT), count.applyAsLong(value));
        }
        return counts;
    }
}
