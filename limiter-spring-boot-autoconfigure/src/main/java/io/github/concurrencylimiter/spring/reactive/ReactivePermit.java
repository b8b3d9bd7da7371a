package io.github.concurrencylimiter.spring.reactive;

import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.util.context.ContextView;

/**
 * One subscription's place in the queue, and then its permit. Routes, methods and clients all go through it.
 *
 * <p>A cancellation and a grant race to complete {@link #admission}. If the grant wins, the permit is in it for {@link
 * #release} to close; if not, the limiter takes it back.
 */
public final class ReactivePermit {

    private final CallScope outer;
    private final CompletableFuture<Permit> admission;
    private volatile @Nullable Throwable refusal;
    private volatile boolean served;
    private volatile boolean released;

    // A plain field: it matters only when the thread that reads it is the one that wrote it.
    private @Nullable Thread subscribing;

    /** Asks for a permit, or for the loan of one, for the subscriber with this context. */
    public ReactivePermit(Limiter limiter, ContextView subscriber) {
        this(limiter, subscriber, ReactorScopes.of(subscriber));
    }

    /** As above, for a call that inherits from this scope in place of the subscriber's. */
    public ReactivePermit(Limiter limiter, ContextView subscriber, CallScope outer) {
        this.outer = outer;
        admission = SubscriberObservation.acquireAsync(limiter.within(outer), subscriber);
    }

    /**
     * Subscribes to the work, in its {@linkplain #scope scope}, once the call is {@linkplain #decided decided}, and {@linkplain #release releases} when the
     * work ends or the subscriber leaves. It does so before it passes on the end, so that a retry finds the permit free.
     */
    public <T> Mono<T> aroundOne(Executor afterWait, Supplier<Mono<T>> work) {
        return Mono.using(
                () -> this,
                self -> decided(afterWait).then(Mono.defer(() -> ReactorScopes.one(scope(), work))),
                ReactivePermit::release);
    }

    /** As {@link #aroundOne}, for a stream. */
    public <T> Flux<T> aroundMany(Executor afterWait, Supplier<Flux<T>> work) {
        return Flux.using(
                () -> this,
                self -> decided(afterWait).thenMany(Flux.defer(() -> ReactorScopes.many(scope(), work))),
                ReactivePermit::release);
    }

    /**
     * Completes when the call is admitted or refused. A refusal is no error signal, which Reactor would log if it came
     * just after the subscriber had left.
     *
     * @param afterWait runs what follows, if that is no longer within the subscriber's own call to {@code subscribe}
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The handler reports to the subscriber.
    public Mono<Void> decided(Executor afterWait) {
        return Mono.create(sink -> {
            subscribing = Thread.currentThread();
            // Not whenComplete, which would wrap each rejection in a second exception.
            admission.handle((permit, failure) -> {
                refusal = failure;
                if (!released) {
                    complete(sink, subscribing == Thread.currentThread() ? Runnable::run : afterWait);
                }
                return sink;
            });
            subscribing = null;
        });
    }

    private static void complete(MonoSink<Void> sink, Executor executor) {
        try {
            executor.execute(sink::success);
        } catch (Throwable failure) {
            sink.error(failure);
        }
    }

    /** Once the call is {@linkplain #decided decided}: why it has no permit, or null if it has one. */
    public @Nullable Throwable refusal() {
        return refusal;
    }

    /** Once the call is {@linkplain #decided decided}: the scope of its work, whose calls may borrow its permit. */
    public CallScope scope() {
        return refusal == null ? outer.inside(permit()) : outer;
    }

    /** Once the call is admitted: its permit, for a holder that outlives the subscription. */
    public Permit permit() {
        return admission.join();
    }

    /**
     * Says whether the subscriber has had what it asked for, so far. Only then does an adaptive limit take the call's
     * duration for that of the work: a quick error, or a subscriber who leaves with nothing, says nothing of it.
     */
    public void setServed(boolean served) {
        this.served = served;
    }

    /** Leaves the queue, or gives the permit back. */
    public void release() {
        released = true;
        if (!admission.isDone()) {
            admission.cancel(false);
        }
        if (admission.isCompletedExceptionally()) {
            return;
        }
        if (served) {
            admission.join().close();
        } else {
            admission.join().closeAsFailed();
        }
    }
}
