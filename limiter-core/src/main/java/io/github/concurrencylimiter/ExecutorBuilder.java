package io.github.concurrencylimiter;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Collects and checks an executor's settings. */
final class ExecutorBuilder implements LimitedExecutor.Builder {

    private final SettingChecks checks;
    private @Nullable Integer maxConcurrent;
    private int queueSize;
    private @Nullable SaturationPolicy policy;
    private @Nullable BiConsumer<Runnable, Rejection> handler;
    private @Nullable Duration blockTimeout;
    private @Nullable Executor runOn;
    private @Nullable UnaryOperator<Runnable> decorator;

    ExecutorBuilder(String name) {
        this.checks = new SettingChecks(name);
    }

    @Override
    public ExecutorBuilder maxConcurrent(int maxConcurrent) {
        this.maxConcurrent = checks.atLeast(0, "maxConcurrent", maxConcurrent);
        return this;
    }

    @Override
    public ExecutorBuilder queueSize(int queueSize) {
        this.queueSize = checks.atLeast(0, "queueSize", queueSize);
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
    public LimitedExecutor build() {
        if (maxConcurrent == null) {
            throw checks.invalid("maxConcurrent is required, but is not set");
        }
        if (policy != null && handler != null) {
            throw checks.invalid("saturationPolicy is " + policy + ", but a saturationHandler takes its place");
        }
        if (blockTimeout != null && policy != SaturationPolicy.BLOCK) {
            throw checks.invalid(
                    "blockTimeout is " + blockTimeout + ", but does nothing unless saturationPolicy is BLOCK");
        }
        Gate gate = new Gate(
                GateSpec.firstInFirstOut(checks.name(), policy == SaturationPolicy.DISCARD_OLDEST),
                Settings.fixed(maxConcurrent, queueSize, Settings.FOREVER),
                new YieldingLock());
        Room room = policy == SaturationPolicy.BLOCK
                ? new Room(gate, blockTimeout == null ? Settings.FOREVER : blockTimeout)
                : null;
        Workers workers = new Workers(gate, room, new OwnThreads(checks.name(), maxConcurrent), runOn);
        Saturation saturation = new Saturation(policy == null ? SaturationPolicy.ABORT : policy, handler);
        return new GateExecutor(gate, room, workers, saturation, decorator);
    }
}
