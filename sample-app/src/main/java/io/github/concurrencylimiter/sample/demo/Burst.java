package io.github.concurrencylimiter.sample.demo;

import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.sample.quotes.Quote;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** So many simultaneous calls, each on a thread of its own, and what has become of each. */
final class Burst {

    enum State {
        PENDING,
        LIVE,
        FALLBACK,
        STOPPED,
        FAILED
    }

    record Outcome(State state, Rejection.@Nullable Reason reason) {}

    private static final Logger log = LoggerFactory.getLogger(Burst.class);
    private static final Outcome PENDING = new Outcome(State.PENDING, null);

    private final List<Outcome> outcomes;
    private final ExecutorService threads = Executors.newCachedThreadPool(new CustomizableThreadFactory("burst-"));

    private Burst(int calls) {
        outcomes = new CopyOnWriteArrayList<>(Collections.nCopies(calls, PENDING));
    }

    static Burst none() {
        return new Burst(0);
    }

    static Burst fire(int calls, Callable<Quote> call) {
        Burst burst = new Burst(calls);
        for (int i = 0; i < calls; i++) {
            int index = i;
            burst.threads.execute(() -> burst.outcomes.set(index, outcomeOf(call)));
        }
        burst.threads.shutdown();
        return burst;
    }

    private static Outcome outcomeOf(Callable<Quote> call) {
        try {
            Rejection.Reason reason = call.call().reason();
            return new Outcome(reason == null ? State.LIVE : State.FALLBACK, reason);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return new Outcome(State.STOPPED, null);
        } catch (Exception e) {
            log.error("A call of the burst failed", e);
            return new Outcome(State.FAILED, null);
        }
    }

    /** In the order in which the calls were started. */
    List<Outcome> outcomes() {
        return List.copyOf(outcomes);
    }

    boolean isOver() {
        return !outcomes.contains(PENDING);
    }

    void stop() {
        threads.shutdownNow();
    }
}
