package io.github.concurrencylimiter;

import io.github.concurrencylimiter.spi.PermitStore;
import java.time.Duration;
import java.util.concurrent.Executor;

/** A limiter: the calls on a gate, and its settings, checked. */
final class GateLimiter extends GateCalls implements ConcurrencyLimiter {

    private final GateSpec spec;
    private final SettingChecks checks;
    private final int leastMaxConcurrent;

    GateLimiter(Gate gate, GateSpec spec, Executor resumeOn, int leastMaxConcurrent) {
        super(gate, resumeOn);
        this.spec = spec;
        this.checks = new SettingChecks(spec.name());
        this.leastMaxConcurrent = leastMaxConcurrent;
    }

    @Override
    public String name() {
        return gate.name();
    }

    @Override
    public Limiter forKey(Object key) {
        if (!spec.keyShare().exists()) {
            throw new IllegalStateException(
                    "Limiter '" + name() + "' has no share per key. Set maxConcurrentPerKey to use keys.");
        }
        checks.present("key", key);
        PermitStore store = spec.store();
        return under(new Key(store == null ? key : store.keyOf(key)));
    }

    @Override
    public LimiterStats stats() {
        return gate.stats();
    }

    @Override
    public void setMaxConcurrent(int maxConcurrent) {
        gate.setMaxConcurrent(checks.atLeast(leastMaxConcurrent, "maxConcurrent", maxConcurrent));
    }

    @Override
    public void setQueueSize(int queueSize) {
        gate.setQueueSize(checks.atLeast(0, "queueSize", queueSize));
    }

    @Override
    public void setQueueTimeout(Duration queueTimeout) {
        gate.setQueueTimeout(checks.notNegative("queueTimeout", queueTimeout));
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
