package io.github.concurrencylimiter;

import io.github.concurrencylimiter.internal.executor.ExecutorSpec;
import io.github.concurrencylimiter.internal.executor.GateExecutor;
import io.github.concurrencylimiter.internal.gate.Settings;
import io.github.concurrencylimiter.internal.support.LimiterThreads;
import io.github.concurrencylimiter.internal.support.SettingChecks;
import io.github.concurrencylimiter.internal.support.TimeSettings;
import io.github.concurrencylimiter.internal.support.Timer;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Collects and checks an executor's settings. */
final class ExecutorBuilder implements LimitedExecutor.Builder, TimeSettings {

    private final SettingChecks checks;
    private Settings live;
    private boolean hasMaxConcurrent;
    private @Nullable SaturationPolicy policy;
    private @Nullable BiConsumer<Runnable, Rejection> handler;
    private @Nullable Duration blockTimeout;
    private @Nullable Executor runOn;
    private @Nullable UnaryOperator<Runnable> decorator;
    private @Nullable Duration warnIfHeldFor;
    private @Nullable Timer timer;

    ExecutorBuilder(String name) {
        this.checks = new SettingChecks(name);
        this.live = Settings.defaultsOfExecutor(checks);
    }

    @Override
    public ExecutorBuilder maxConcurrent(int maxConcurrent) {
        live = live.withMaxConcurrent(maxConcurrent);
        hasMaxConcurrent = true;
        return this;
    }

    @Override
    public ExecutorBuilder queueSize(int queueSize) {
        live = live.withQueueSize(queueSize);
        return this;
    }

    @Override
    public ExecutorBuilder saturationPolicy(SaturationPolicy saturationPolicy) {
        this.policy = checks.present("saturationPolicy", saturationPolicy);
        return this;
    }

    @Override
    public ExecutorBuilder saturationHandler(BiConsumer<Runnable, Rejection> saturationHandler) {
        this.handler = checks.present("saturationHandler", saturationHandler);
        return this;
    }

    @Override
    public ExecutorBuilder blockTimeout(Duration blockTimeout) {
        this.blockTimeout = checks.notNegative("blockTimeout", blockTimeout);
        return this;
    }

    @Override
    public ExecutorBuilder runOn(Executor threads) {
        this.runOn = checks.present("runOn", threads);
        return this;
    }

    @Override
    public ExecutorBuilder taskDecorator(UnaryOperator<Runnable> taskDecorator) {
        this.decorator = checks.present("taskDecorator", taskDecorator);
        return this;
    }

    @Override
    public ExecutorBuilder trackHolders(boolean trackHolders) {
        live = live.withTrackHolders(trackHolders);
        return this;
    }

    @Override
    public ExecutorBuilder warnIfHeldFor(Duration duration) {
        this.warnIfHeldFor = checks.positive("warnIfHeldFor", duration);
        return this;
    }

    @Override
    public void timer(Timer timer) {
        this.timer = timer;
    }

    @Override
    public Settings settings() {
        if (!hasMaxConcurrent) {
            throw checks.invalid("maxConcurrent is required, but is not set");
        }
        if (policy != null && handler != null) {
            throw checks.invalid("saturationPolicy is " + policy + ", but a saturationHandler takes its place");
        }
        if (blockTimeout != null && policy != SaturationPolicy.BLOCK) {
            throw checks.invalid(
                    "blockTimeout is " + blockTimeout + ", but does nothing unless saturationPolicy is BLOCK");
        }
        return live.withTrackHolders(live.trackHolders() || warnIfHeldFor != null);
    }

    @Override
    public LimitedExecutor build() {
        Settings settings = settings();
        ExecutorSpec spec = new ExecutorSpec(
                checks.name(),
                policy == null ? SaturationPolicy.ABORT : policy,
                handler,
                blockTimeout == null ? Settings.FOREVER : blockTimeout,
                runOn,
                decorator,
                warnIfHeldFor,
                timer == null ? new LimiterThreads() : timer,
                PublicReports.INSTANCE);
        return new GateExecutor(spec, settings);
    }
}
