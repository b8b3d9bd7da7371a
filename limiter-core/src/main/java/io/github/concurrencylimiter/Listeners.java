package io.github.concurrencylimiter;

import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Consumer;

/** A limiter's listeners. They are told outside the gate's lock, and nothing that they throw gets out. */
final class Listeners {

    private final String limiterName;
    private final Set<LimiterListener> listeners = new CopyOnWriteArraySet<>();

    Listeners(String limiterName) {
        this.limiterName = limiterName;
    }

    void add(LimiterListener listener) {
        listeners.add(Objects.requireNonNull(listener, "listener"));
    }

    void remove(LimiterListener listener) {
        listeners.remove(listener);
    }

    /** Tells how a decided call fared. Whoever acts on the decision calls this, once. */
    void report(Waiter waiter) {
        if (waiter.wasQueued && !listeners.isEmpty()) {
            Duration waited = Duration.ofNanos(waiter.waitedNanos());
            tell(listener -> listener.onWaitFinished(limiterName, waited));
        }
        Rejection rejection = waiter.rejection();
        if (rejection != null) {
            report(rejection);
        }
    }

    void report(Rejection rejection) {
        if (!listeners.isEmpty()) {
            tell(listener -> listener.onRejected(rejection));
        }
    }

    private void tell(Consumer<LimiterListener> event) {
        for (LimiterListener listener : listeners) {
            try {
                event.accept(listener);
            } catch (Throwable failure) {
                Log.failure("A listener of limiter '" + limiterName + "' failed", failure);
            }
        }
    }
}
