package io.github.concurrencylimiter;

import io.github.concurrencylimiter.spi.PermitStore;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Collects and checks a limiter's settings. */
final class LimiterBuilder implements ConcurrencyLimiter.Builder {

    private final SettingChecks checks;
    private @Nullable Integer maxConcurrent;
    private int queueSize;
    private Duration queueTimeout = Duration.ofSeconds(30);
    private QueueOrder queueOrder = QueueOrder.FAIR;
    private @Nullable Integer maxConcurrentPerKey;
    private @Nullable Integer queueSizePerKey;
    private boolean adaptive;
    private @Nullable Integer minConcurrent;
    private Timer timer = SharedThreads.TIMER;
    private Executor resumeOn = SharedThreads.RESUME;
    private @Nullable PermitStore store;
    private LongSupplier clock = steadyWallClock();

    LimiterBuilder(String name) {
        this.checks = new SettingChecks(name);
    }

    @Override
    public LimiterBuilder maxConcurrent(int maxConcurrent) {
        this.maxConcurrent = checks.atLeast(0, "maxConcurrent", maxConcurrent);
        return this;
    }

    @Override
    public LimiterBuilder queueSize(int queueSize) {
        this.queueSize = checks.atLeast(0, "queueSize", queueSize);
        return this;
    }

    @Override
    public LimiterBuilder queueTimeout(Duration queueTimeout) {
        this.queueTimeout = checks.notNegative("queueTimeout", queueTimeout);
        return this;
    }

    @Override
    public LimiterBuilder queueOrder(QueueOrder queueOrder) {
        this.queueOrder = checks.present("queueOrder", queueOrder);
        return this;
    }

    @Override
    public LimiterBuilder maxConcurrentPerKey(int maxConcurrentPerKey) {
        this.maxConcurrentPerKey = checks.atLeast(1, "maxConcurrentPerKey", maxConcurrentPerKey);
        return this;
    }

    @Override
    public LimiterBuilder queueSizePerKey(int queueSizePerKey) {
        this.queueSizePerKey = checks.atLeast(0, "queueSizePerKey", queueSizePerKey);
        return this;
    }

    @Override
    public LimiterBuilder adaptive(boolean adaptive) {
        this.adaptive = adaptive;
        return this;
    }

    @Override
    public LimiterBuilder minConcurrent(int minConcurrent) {
        this.minConcurrent = checks.atLeast(1, "minConcurrent", minConcurrent);
        return this;
    }

    @Override
    public LimiterBuilder resumeOn(Executor executor) {
        this.resumeOn = checks.present("resumeOn", executor);
        return this;
    }

    @Override
    public LimiterBuilder permitStore(PermitStore store) {
        this.store = checks.present("permitStore", store);
        return this;
    }

    /** Never jumps, yet agrees with other hosts, so that adaptive limiters which share a backend probe it together. */
    private static LongSupplier steadyWallClock() {
        long offset = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()) - System.nanoTime();
        return () -> System.nanoTime() + offset;
    }

    /** Replaces the time of the adaptive limit's samples, for tests and simulations. */
    LimiterBuilder clock(LongSupplier nanos) {
        this.clock = nanos;
        return this;
    }

    LimiterBuilder timer(Timer timer) {
        this.timer = timer;
        return this;
    }

    @Override
    public ConcurrencyLimiter build() {
        if (maxConcurrent == null) {
            throw checks.invalid("maxConcurrent is required, but is not set");
        }
        int max = maxConcurrent;
        int min = leastMaxConcurrent(max);
        AdaptiveLimit adaptiveLimit = adaptive ? new AdaptiveLimit(min, max) : null;
        boolean evictsOldest = queueOrder == QueueOrder.NEWEST_FIRST;
        GateSpec spec =
                new GateSpec(checks.name(), queueOrder, evictsOldest, keyShare(), adaptiveLimit, store, clock, timer);
        int limit = adaptiveLimit == null ? max : adaptiveLimit.limit();
        Gate gate = new Gate(spec, new Settings(limit, max, queueSize, queueTimeout));
        if (store != null) {
            store.onPermitFreed(gate::hint);
        }
        return new GateLimiter(gate, spec, resumeOn, min);
    }

    private int leastMaxConcurrent(int max) {
        if (!adaptive) {
            if (minConcurrent != null) {
                throw checks.invalid(
                        "minConcurrent is " + minConcurrent + ", but does nothing unless adaptive is true");
            }
            return 0;
        }
        if (store != null) {
            throw checks.invalid("adaptive is true, but a limit in a permitStore cannot be adaptive");
        }
        int min = minConcurrent == null ? 1 : minConcurrent;
        if (max < min) {
            throw checks.invalid("maxConcurrent must be at least minConcurrent (" + min + "), but is " + max);
        }
        return min;
    }

    private KeyShare keyShare() {
        if (maxConcurrentPerKey != null) {
            return new KeyShare(maxConcurrentPerKey, queueSizePerKey);
        }
        if (queueSizePerKey != null) {
            throw checks.invalid(
                    "queueSizePerKey is " + queueSizePerKey + ", but does nothing without maxConcurrentPerKey");
        }
        return KeyShare.NONE;
    }
}
