package io.github.concurrencylimiter.sample.demo;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Rejection;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** One call of a burst, and what has become of it so far. */
final class Call {

    enum State {
        PENDING,
        LIVE,
        FALLBACK,
        REJECTED,
        STOPPED,
        FAILED
    }

    /** A pending call is either {@code running} or waiting for a permit. */
    record Outcome(String limiter, String group, State state, boolean running, Rejection.@Nullable Reason reason) {}

    private static final Logger log = LoggerFactory.getLogger(Call.class);

    private final String group;
    private final Target target;
    private final Duration duration;
    private final CountDownLatch stop;
    private final CountDownLatch workDone = new CountDownLatch(1);

    private volatile boolean started;
    private volatile boolean cutShort;
    private volatile @Nullable Outcome ending;

    Call(String group, Target target, Duration duration, CountDownLatch stop) {
        this.group = group;
        this.target = target;
        this.duration = duration;
        this.stop = stop;
    }

    void make() {
        try {
            Rejection.Reason reason = target.invocation().invoke(this::work);
            if (reason == null) {
                // An @Async method returns before its work has run.
                workDone.await();
            }
            end(reason != null ? State.FALLBACK : cutShort ? State.STOPPED : State.LIVE, reason);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            end(State.STOPPED, null);
        } catch (RuntimeException e) {
            // Spring wraps the rejection of an @Async method.
            if (NestedExceptionUtils.getMostSpecificCause(e) instanceof CallRejectedException rejected) {
                end(State.REJECTED, rejected.rejection().reason());
            } else {
                log.error("A call of the burst failed", e);
                end(State.FAILED, null);
            }
        }
    }

    private void work() throws InterruptedException {
        started = true;
        cutShort = stop.await(duration.toMillis(), TimeUnit.MILLISECONDS);
        workDone.countDown();
    }

    private void end(State state, Rejection.@Nullable Reason reason) {
        ending = reason == Rejection.Reason.INTERRUPTED
                ? new Outcome(target.limiter(), group, State.STOPPED, false, null)
                : new Outcome(target.limiter(), group, state, false, reason);
    }

    Outcome outcome() {
        Outcome ended = ending;
        return ended != null ? ended : new Outcome(target.limiter(), group, State.PENDING, started, null);
    }
}
