package io.github.concurrencylimiter.spring.diagnostics;

import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.SmartLifecycle;

/**
 * Gathers the mistakes that checks find, and stops the start with all of them: after the singletons exist, and before
 * a server takes requests. One that comes to light later, as in a lazy bean, is thrown at once.
 *
 * <p>A description says where the mistake is and what is wrong, with settings spelt as in YAML. An action says how to
 * mend it.
 */
public final class StartupMistakes implements SmartLifecycle {

    private static final Log LOG = LogFactory.getLog("io.github.concurrencylimiter.spring.LimiterRegistry");

    private final boolean strict;
    private final Queue<LimiterSetupException> found = new ConcurrentLinkedQueue<>();
    private final Set<String> logged = ConcurrentHashMap.newKeySet();
    private volatile boolean started;

    public StartupMistakes(boolean strict) {
        this.strict = strict;
    }

    /** Reports a mistake that always stops the start. */
    public void refuse(String description, String action) {
        if (started) {
            throw new LimiterSetupException(description, action);
        }
        found.add(new LimiterSetupException(description, action));
    }

    /** Reports the finding of a check that can be wrong. With {@code strict: false} it is only logged, once. */
    public void refuseIfStrict(String description, String action) {
        if (strict) {
            refuse(description, action + " If this check is wrong, set concurrency-limiter.strict to false.");
        } else if (logged.add(description)) {
            LOG.warn(description + " " + action);
        }
    }

    @Override
    public void start() {
        Mistakes mistakes = new Mistakes();
        found.forEach(mistakes::add);
        mistakes.throwIfAny();
        started = true;
    }

    /** It stays running, so that a paused context that starts again is not checked again. */
    @Override
    public void stop() {}

    @Override
    public boolean isRunning() {
        return started;
    }

    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }
}
