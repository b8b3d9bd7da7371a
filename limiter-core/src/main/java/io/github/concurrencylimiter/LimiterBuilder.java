package io.github.concurrencylimiter;

import io.github.concurrencylimiter.internal.adaptive.AdaptiveLimit;
import io.github.concurrencylimiter.internal.call.GateLimiter;
import io.github.concurrencylimiter.internal.call.Holders;
import io.github.concurrencylimiter.internal.call.ViewRules;
import io.github.concurrencylimiter.internal.gate.FixedLimit;
import io.github.concurrencylimiter.internal.gate.Gate;
import io.github.concurrencylimiter.internal.gate.GateSpec;
import io.github.concurrencylimiter.internal.gate.KeyShare;
import io.github.concurrencylimiter.internal.gate.OverflowPolicy;
import io.github.concurrencylimiter.internal.gate.PermitSource;
import io.github.concurrencylimiter.internal.gate.Reserves;
import io.github.concurrencylimiter.internal.gate.Settings;
import io.github.concurrencylimiter.internal.support.LimiterThreads;
import io.github.concurrencylimiter.internal.support.SettingChecks;
import io.github.concurrencylimiter.internal.support.TimeSettings;
import io.github.concurrencylimiter.internal.support.Timer;
import io.github.concurrencylimiter.spi.PermitStore;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Collects and checks a limiter's settings, and puts its parts together. */
final class LimiterBuilder implements ConcurrencyLimiter.Builder, TimeSettings {

    private final SettingChecks checks;
    private Settings live;
    private boolean hasMaxConcurrent;
    private QueueOrder queueOrder = QueueOrder.FAIR;
    private @Nullable Integer queueSizePerKey;
    private boolean adaptive;
    private @Nullable Integer minConcurrent;
    private @Nullable Function<Object, @Nullable Integer> keyShare;
    private Reserves reserves = Reserves.NONE;
    private @Nullable Duration warnIfHeldFor;
    private @Nullable Timer timer;
    private @Nullable Executor resumeOn;
    private @Nullable PermitStore store;
    private LongSupplier clock = steadyWallClock();

    LimiterBuilder(String name) {
        this.checks = new SettingChecks(name);
        this.live = Settings.defaultsOfLimiter(checks);
    }

    @Override
    public LimiterBuilder maxConcurrent(int maxConcurrent) {
        live = live.withMaxConcurrent(maxConcurrent);
        hasMaxConcurrent = true;
        return this;
    }

    @Override
    public LimiterBuilder queueSize(int queueSize) {
        live = live.withQueueSize(queueSize);
        return this;
    }

    @Override
    public LimiterBuilder queueTimeout(Duration queueTimeout) {
        live = live.withQueueTimeout(queueTimeout);
        return this;
    }

    @Override
    public LimiterBuilder queueOrder(QueueOrder queueOrder) {
        this.queueOrder = checks.present("queueOrder", queueOrder);
        return this;
    }

    @Override
    public LimiterBuilder maxConcurrentPerKey(int maxConcurrentPerKey) {
        live = live.withShare(maxConcurrentPerKey);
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

    @Override
    public LimiterBuilder keyShare(Function<Object, @Nullable Integer> keyShare) {
        this.keyShare = checks.present("keyShare", keyShare);
        return this;
    }

    @Override
    public LimiterBuilder reserve(Priority priority, int permits) {
        checks.atLeast(0, "reserve(" + checks.present("the priority of a reserve", priority) + ")", permits);
        reserves = switch (priority) {
            case HIGH -> new Reserves(permits, reserves.forNormal());
            case NORMAL -> new Reserves(reserves.forHigh(), permits);
            case LOW -> throw checks.invalid("a reserve for LOW keeps permits from nobody. Reserve for HIGH or NORMAL");
        };
        return this;
    }

    @Override
    public LimiterBuilder observeOnly(boolean observeOnly) {
        live = live.withObserveOnly(observeOnly);
        return this;
    }

    @Override
    public LimiterBuilder trackHolders(boolean trackHolders) {
        live = live.withTrackHolders(trackHolders);
        return this;
    }

    @Override
    public LimiterBuilder warnIfHeldFor(Duration duration) {
        this.warnIfHeldFor = checks.positive("warnIfHeldFor", duration);
        return this;
    }

    @Override
    public void timer(Timer timer) {
        this.timer = timer;
    }

    @Override
    public void clock(LongSupplier nanos) {
        this.clock = nanos;
    }

    /** Never jumps, yet agrees with other hosts, so that adaptive limiters which share a backend probe it together. */
    private static LongSupplier steadyWallClock() {
        long offset = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()) - System.nanoTime();
        return () -> System.nanoTime() + offset;
    }

    @Override
    public Settings settings() {
        if (!hasMaxConcurrent) {
            throw checks.invalid("maxConcurrent is required, but is not set");
        }
        if (minConcurrent != null && !adaptive) {
            throw checks.invalid("minConcurrent is " + minConcurrent + ", but does nothing unless adaptive is true");
        }
        boolean hasShare = live.maxConcurrentPerKey().isPresent();
        if (queueSizePerKey != null && !hasShare) {
            throw checks.invalid(
                    "queueSizePerKey is " + queueSizePerKey + ", but does nothing without maxConcurrentPerKey");
        }
        if (keyShare != null && !hasShare) {
            throw checks.invalid("keyShare is set, but needs maxConcurrentPerKey for the keys that it gives no share");
        }
        int floor = adaptive ? Objects.requireNonNullElse(minConcurrent, 1) : 0;
        return live.withFixed(new Settings.Fixed(checks, false, queueOrder, floor, reserves, store != null))
                .withTrackHolders(live.trackHolders() || warnIfHeldFor != null);
    }

    @Override
    public ConcurrencyLimiter build() {
        Settings settings = settings();
        Gate gate = Gate.open(gateSpec(settings), settings, new ReentrantLock());
        UnaryOperator<Object> keyForm = store == null ? UnaryOperator.identity() : store::keyOf;
        return new GateLimiter(
                gate,
                new Holders(gate, warnIfHeldFor),
                resumeOn == null ? LimiterThreads.newResumePool() : resumeOn,
                new ViewRules(checks, queueOrder, settings.takesKeys(), keyForm));
    }

    private GateSpec gateSpec(Settings settings) {
        OverflowPolicy overflow = switch (queueOrder) {
            case FAIR, UNFAIR -> OverflowPolicy.REJECT;
            case NEWEST_FIRST -> OverflowPolicy.evictOldest(waiter -> true);
            case ROUND_ROBIN -> OverflowPolicy.EVICT_FROM_LONGEST_KEY;
        };
        return new GateSpec(
                checks.name(),
                queueOrder,
                overflow,
                reserves,
                new KeyShare(queueSizePerKey, keyShare),
                adaptive ? new AdaptiveLimit(settings.fixed().floor(), settings.maxConcurrent()) : new FixedLimit(),
                adaptive ? clock : FixedLimit.NO_CLOCK,
                store == null ? PermitSource.local() : PermitSource.in(store),
                timer == null ? new LimiterThreads() : timer,
                PublicReports.INSTANCE);
    }
}
