package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.LimiterSettings;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.internal.support.SettingChecks;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/**
 * A gate's settings, and the one place that says which values can go together. They are replaced whole, so one read
 * gives values that belong together.
 *
 * <p>A message calls a setting by the name of its builder method, and uses that word for nothing else. So those who take
 * settings from a file can put in their own names.
 *
 * @param limit the limit in force, which the gate sets. It may differ from {@code maxConcurrent}.
 */
public record Settings(
        Fixed fixed,
        int limit,
        int maxConcurrent,
        OptionalInt maxConcurrentPerKey,
        int queueSize,
        Duration queueTimeout,
        boolean observeOnly,
        boolean trackHolders)
        implements LimiterSettings {

    /** The timeout of a queue whose waiters never time out. */
    public static final Duration FOREVER = Duration.ofNanos(Long.MAX_VALUE);

    /**
     * What cannot change while a limiter runs.
     *
     * @param floor the least that an adaptive limit can be, or 0 if the limit is not adaptive
     */
    public record Fixed(
            SettingChecks checks, boolean executor, QueueOrder order, int floor, Reserves reserves, boolean shared) {

        public Fixed {
            if (floor > 0 && shared) {
                throw checks.invalid("adaptive is true, but permitStore is set, and a shared limit cannot adapt");
            }
            if (reserves.total() > 0 && order == QueueOrder.UNFAIR) {
                throw checks.invalid(reserves.stated() + ", but queueOrder is UNFAIR, which knows no priorities");
            }
            requireAbove(reserves, "minConcurrent", floor, checks);
        }

        private static Fixed plain(SettingChecks checks, boolean executor) {
            return new Fixed(checks, executor, QueueOrder.FAIR, 0, Reserves.NONE, false);
        }
    }

    public Settings {
        SettingChecks checks = fixed.checks();
        checks.atLeast(0, "maxConcurrent", maxConcurrent);
        checks.atLeast(1, "maxConcurrentPerKey", maxConcurrentPerKey.orElse(1));
        checks.atLeast(0, "queueSize", queueSize);
        checks.notNegative("queueTimeout", queueTimeout);
        if (maxConcurrent < fixed.floor()) {
            throw checks.invalid(
                    "maxConcurrent must be at least minConcurrent (" + fixed.floor() + "), but is " + maxConcurrent);
        }
        requireAbove(fixed.reserves(), "maxConcurrent", maxConcurrent, checks);
        if (observeOnly && fixed.floor() > 0) {
            throw checks.invalid("observeOnly is true, but adaptive is true, and only an enforced limit can adapt");
        }
    }

    /** Zero is allowed, as the way to let nothing in. */
    private static void requireAbove(Reserves reserves, String setting, int limit, SettingChecks checks) {
        if (limit > 0 && limit <= reserves.total()) {
            throw checks.invalid(
                    setting + " must be above the reserves (" + reserves.total() + " together), but is " + limit);
        }
    }

    public static Settings defaultsOfLimiter(SettingChecks checks) {
        return new Settings(
                Fixed.plain(checks, false), 0, 0, OptionalInt.empty(), 0, Duration.ofSeconds(30), false, false);
    }

    public static Settings defaultsOfExecutor(SettingChecks checks) {
        return new Settings(Fixed.plain(checks, true), 0, 0, OptionalInt.empty(), 0, FOREVER, false, false);
    }

    /** For a gate that no user configures. */
    public static Settings of(int maxConcurrent, int queueSize, Duration queueTimeout) {
        Fixed fixed = Fixed.plain(new SettingChecks("internal"), false);
        return new Settings(
                fixed, maxConcurrent, maxConcurrent, OptionalInt.empty(), queueSize, queueTimeout, false, false);
    }

    @Override
    public boolean takesKeys() {
        return maxConcurrentPerKey.isPresent() || fixed.order() == QueueOrder.ROUND_ROBIN;
    }

    @Override
    public boolean takesPriorities() {
        return !fixed.executor() && fixed.order() != QueueOrder.UNFAIR;
    }

    @Override
    public boolean isShared() {
        return fixed.shared();
    }

    @Override
    public Settings asShared() {
        return withFixed(new Fixed(fixed.checks, fixed.executor, fixed.order, fixed.floor, fixed.reserves, true));
    }

    public Settings withFixed(Fixed fixed) {
        return new Settings(
                fixed, limit, maxConcurrent, maxConcurrentPerKey, queueSize, queueTimeout, observeOnly, trackHolders);
    }

    @Override
    public Settings withMaxConcurrent(int maxConcurrent) {
        return new Settings(
                fixed, limit, maxConcurrent, maxConcurrentPerKey, queueSize, queueTimeout, observeOnly, trackHolders);
    }

    /** For a builder, which alone can give a limiter its first share. */
    public Settings withShare(int share) {
        return new Settings(
                fixed, limit, maxConcurrent, OptionalInt.of(share), queueSize, queueTimeout, observeOnly, trackHolders);
    }

    @Override
    public Settings withMaxConcurrentPerKey(int share) {
        requireLimiter("maxConcurrentPerKey");
        if (maxConcurrentPerKey.isEmpty()) {
            throw fixed.checks().invalid("maxConcurrentPerKey can be changed only if it was set from the start");
        }
        return withShare(share);
    }

    @Override
    public Settings withQueueSize(int queueSize) {
        return new Settings(
                fixed, limit, maxConcurrent, maxConcurrentPerKey, queueSize, queueTimeout, observeOnly, trackHolders);
    }

    @Override
    public Settings withQueueTimeout(Duration queueTimeout) {
        requireLimiter("queueTimeout");
        return new Settings(
                fixed, limit, maxConcurrent, maxConcurrentPerKey, queueSize, queueTimeout, observeOnly, trackHolders);
    }

    @Override
    public Settings withObserveOnly(boolean observeOnly) {
        requireLimiter("observeOnly");
        return new Settings(
                fixed, limit, maxConcurrent, maxConcurrentPerKey, queueSize, queueTimeout, observeOnly, trackHolders);
    }

    @Override
    public Settings withTrackHolders(boolean trackHolders) {
        return new Settings(
                fixed, limit, maxConcurrent, maxConcurrentPerKey, queueSize, queueTimeout, observeOnly, trackHolders);
    }

    Settings withLimit(int limit) {
        return new Settings(
                fixed, limit, maxConcurrent, maxConcurrentPerKey, queueSize, queueTimeout, observeOnly, trackHolders);
    }

    /** Runs a user's function, so never under the lock. */
    Settings changedBy(UnaryOperator<LimiterSettings> change) {
        if (change.apply(this) instanceof Settings changed && changed.fixed.equals(fixed)) {
            return changed;
        }
        throw fixed.checks().invalid("an update must return the settings that it was given, or ones made from them");
    }

    /** The share of a key that has none of its own. */
    int usualShare() {
        return maxConcurrentPerKey.orElse(Integer.MAX_VALUE);
    }

    boolean mayQueue() {
        return queueSize > 0 && !queueTimeout.isZero();
    }

    /** Saturates, where {@link Duration#toNanos} would throw. */
    long timeoutNanos() {
        return TimeUnit.NANOSECONDS.convert(queueTimeout);
    }

    private void requireLimiter(String setting) {
        if (fixed.executor()) {
            throw new IllegalArgumentException(
                    "'" + fixed.checks().name() + "' is an executor, which has no " + setting);
        }
    }
}
