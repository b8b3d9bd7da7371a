package io.github.concurrencylimiter.internal.call;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Holder;
import io.github.concurrencylimiter.KeyUsage;
import io.github.concurrencylimiter.LimiterListener;
import io.github.concurrencylimiter.LimiterSettings;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.internal.gate.CallOptions;
import io.github.concurrencylimiter.internal.gate.Gate;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;

/** A limiter: the view with no options, and the settings of its gate. */
public final class GateLimiter extends LimiterView implements ConcurrencyLimiter {

    private final Gate gate;
    private final Holders holders;

    public GateLimiter(Gate gate, Holders holders, Executor resumeOn, ViewRules rules) {
        super(new BlockingCalls(gate, holders), new AsyncCalls(gate, holders, resumeOn), rules, CallOptions.NONE);
        this.gate = gate;
        this.holders = holders;
    }

    @Override
    public String name() {
        return gate.name();
    }

    @Override
    public LimiterStats stats() {
        return gate.stats();
    }

    @Override
    public List<Holder> holders() {
        return holders.list();
    }

    @Override
    public List<KeyUsage> topKeys(int n) {
        return gate.topKeys(n);
    }

    @Override
    public LimiterSettings settings() {
        return gate.settings();
    }

    @Override
    public LimiterSettings update(UnaryOperator<LimiterSettings> change) {
        LimiterSettings replaced = gate.update(change);
        holders.followSettings();
        return replaced;
    }

    @Override
    public void setClusterMaxConcurrent(int maxConcurrent) {
        gate.changeLimitEverywhere(maxConcurrent);
    }

    @Override
    public void addListener(LimiterListener listener) {
        gate.listeners().add(listener);
    }

    @Override
    public void removeListener(LimiterListener listener) {
        gate.listeners().remove(listener);
    }
}
