package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.LimiterListener;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.internal.support.Log;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A limiter's listeners. They are told outside the gate's lock, and nothing that they throw gets out. */
public final class Listeners {

    private static final AtomicReferenceFieldUpdater<Listeners, LimiterListener[]> LISTENERS =
            AtomicReferenceFieldUpdater.newUpdater(Listeners.class, LimiterListener[].class, "listeners");

    private final String limiterName;

    // Replaced whole, so that telling them needs no lock.
    private volatile LimiterListener[] listeners;

    Listeners(String limiterName, LimiterListener... listeners) {
        this.limiterName = limiterName;
        this.listeners = listeners;
    }

    public void add(LimiterListener listener) {
        Objects.requireNonNull(listener, "listener");
        LISTENERS.updateAndGet(
                this,
                all -> Stream.concat(Stream.of(all), Stream.of(listener))
                        .distinct()
                        .toArray(LimiterListener[]::new));
    }

    public void remove(LimiterListener listener) {
        LISTENERS.updateAndGet(
                this,
                all -> Stream.of(all).filter(other -> !other.equals(listener)).toArray(LimiterListener[]::new));
    }

    /** The listeners of a call that this thread makes, and that another may report. */
    @SuppressWarnings("ReferenceEquality")
    public Listeners forAsyncCall() {
        LimiterListener[] all = listeners;
        LimiterListener[] forCall = all;
        for (int i = 0; i < all.length; i++) {
            try {
                LimiterListener own = Objects.requireNonNull(all[i].forAsyncCall(), "forAsyncCall returned null");
                if (own != all[i]) {
                    forCall = forCall == all ? all.clone() : forCall;
                    forCall[i] = own;
                }
            } catch (Throwable failure) {
                logFailure(failure);
            }
        }
        return forCall == all ? this : new Listeners(limiterName, forCall);
    }

    /** Tells how a decided call fared. Whoever acts on the decision calls this, once. */
    public void report(Waiter waiter) {
        if (waiter.wasQueued && listeners.length > 0) {
            Duration waited = Duration.ofNanos(waiter.waitedNanos());
            tell(listener -> listener.onWaitFinished(limiterName, waited));
        }
        Rejection rejection = waiter.rejection();
        if (rejection != null) {
            report(rejection);
        }
    }

    public void reportHeld(long nanos) {
        tell(listener -> listener.onPermitReturned(limiterName, Duration.ofNanos(nanos)));
    }

    void report(Rejection rejection) {
        tell(listener -> listener.onRejected(rejection));
    }

    private void tell(Consumer<LimiterListener> event) {
        for (LimiterListener listener : listeners) {
            try {
                event.accept(listener);
            } catch (Throwable failure) {
                logFailure(failure);
            }
        }
    }

    private void logFailure(Throwable failure) {
        Log.warn("A listener of limiter '" + limiterName + "' failed", failure);
    }
}
