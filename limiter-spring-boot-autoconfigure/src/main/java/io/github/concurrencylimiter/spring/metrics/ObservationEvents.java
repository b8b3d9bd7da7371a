package io.github.concurrencylimiter.spring.metrics;

import io.github.concurrencylimiter.LimiterListener;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.reactive.SubscriberObservation;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Adds each wait and each rejection to the observation in which the call was made, so that a trace shows it. */
public final class ObservationEvents implements LimiterListener {

    static final String WAITED = "concurrency.limiter.waited";
    static final String REJECTED = "concurrency.limiter.rejected";

    // A tracer keeps a span's events until it ends, and one batch job may wait a million times.
    private static final int MOST_PER_OBSERVATION = 100;

    private static final LimiterListener UNOBSERVED = new LimiterListener() {};

    private final Supplier<@Nullable Observation> ofCaller;

    /** Makes a listener for any number of limiters and executors. */
    public ObservationEvents(ObservationRegistry registry) {
        this(() -> {
            Observation subscriber = SubscriberObservation.current();
            return subscriber != null ? subscriber : registry.getCurrentObservation();
        });
    }

    private ObservationEvents(Supplier<@Nullable Observation> ofCaller) {
        this.ofCaller = ofCaller;
    }

    /** The thread that ends such a call's wait may be in the middle of another observation. */
    @Override
    public LimiterListener forAsyncCall() {
        Observation observation = ofCaller.get();
        return observation == null ? UNOBSERVED : new ObservationEvents(() -> observation);
    }

    @Override
    public void onWaitFinished(String limiterName, Duration waited) {
        add(WAITED, () -> "Waited " + waited.toMillis() + " ms for limiter '" + limiterName + "'");
    }

    @Override
    public void onRejected(Rejection rejection) {
        add(REJECTED, rejection::message);
    }

    private void add(String name, Supplier<String> text) {
        Observation observation = ofCaller.get();
        if (observation == null || observation.isNoop()) {
            return;
        }
        AtomicLong events = observation.getContext().computeIfAbsent(ObservationEvents.class, key -> new AtomicLong());
        if (events.incrementAndGet() <= MOST_PER_OBSERVATION) {
            observation.event(Observation.Event.of(name, text.get()));
        }
    }
}
