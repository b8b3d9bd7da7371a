package io.github.concurrencylimiter.spring.reactive;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.micrometer.observation.Observation;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import reactor.util.context.ContextView;

/**
 * Shows a limiter's listeners the observation of a Reactor subscriber, which is in its context and not on the thread.
 * Opening the observation's scope would do the same, but would run every tracing handler on every call.
 */
public final class SubscriberObservation {

    private static final ThreadLocal<@Nullable Observation> ACQUIRING = new ThreadLocal<>();

    private SubscriberObservation() {}

    /** As {@link Limiter#acquireAsync()}. A wait or a rejection becomes an event of the subscriber's observation. */
    public static CompletableFuture<Permit> acquireAsync(Limiter limiter, ContextView subscriber) {
        Observation observation = subscriber.getOrDefault(ObservationThreadLocalAccessor.KEY, null);
        if (observation == null) {
            return limiter.acquireAsync();
        }
        ACQUIRING.set(observation);
        try {
            return limiter.acquireAsync();
        } finally {
            // Not remove(), after which the next call would allocate an entry.
            ACQUIRING.set(null);
        }
    }

    /** The observation of the subscriber for whom this thread is asking for a permit, if there is one. */
    public static @Nullable Observation current() {
        return ACQUIRING.get();
    }
}
