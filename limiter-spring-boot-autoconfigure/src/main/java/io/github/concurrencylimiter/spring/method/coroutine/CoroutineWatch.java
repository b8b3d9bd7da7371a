package io.github.concurrencylimiter.spring.method.coroutine;

import java.util.concurrent.atomic.AtomicInteger;
import kotlin.Unit;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.ThreadContextElement;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Tells when a call is over: its subscriber has left, and its coroutine has ended or can no longer start.
 *
 * <p>Spring starts the coroutine with a job that it shows to nobody. But the coroutine inherits the context of the call's
 * continuation, and shows its own context, with the job, to each {@link ThreadContextElement} there before it runs.
 *
 * <p>{@link #parties} counts the subscriber, a start that is under way, and the coroutine. Once it is 0 it stays 0.
 */
public final class CoroutineWatch extends AbstractCoroutineContextElement implements ThreadContextElement<Unit> {

    private final AtomicInteger parties = new AtomicInteger(1);
    private final Runnable whenOver;
    private volatile @Nullable Job watched;

    public CoroutineWatch(Runnable whenOver) {
        // A key of its own, so that it does not replace the watch of an outer call.
        super(new CoroutineContext.Key<CoroutineWatch>() {});
        this.whenOver = whenOver;
    }

    /** Covers the moment in which a coroutine has found that it is not cancelled, but has not shown its job yet. */
    public <T> Mono<T> whileStarting(Mono<T> coroutine) {
        return Mono.fromDirect(subscriber -> {
            if (!join()) {
                Mono.<T>empty().subscribe(subscriber);
                return;
            }
            try {
                coroutine.subscribe(subscriber);
            } finally {
                leave();
            }
        });
    }

    public void add(Job job) {
        watched = job;
        if (join()) {
            job.invokeOnCompletion(cause -> {
                leave();
                return Unit.INSTANCE;
            });
        }
    }

    private boolean join() {
        return parties.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    public void leave() {
        if (parties.decrementAndGet() == 0) {
            whenOver.run();
        }
    }

    /** The first job is the call's own, and outlasts its children. Inner advice that retries brings another. */
    @Override
    public Unit updateThreadContext(CoroutineContext context) {
        Job current = watched;
        Job running = context.get(Job.Key);
        if (running != null && (current == null || current.isCompleted())) {
            add(running);
        }
        return Unit.INSTANCE;
    }

    @Override
    public void restoreThreadContext(CoroutineContext context, Unit oldState) {}
}
