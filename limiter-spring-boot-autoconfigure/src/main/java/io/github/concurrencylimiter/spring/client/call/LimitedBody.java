package io.github.concurrencylimiter.spring.client.call;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.spring.reactive.ReactivePermit;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/**
 * The body of a {@code WebClient} response, which is read under the request's permit or, if that has gone back, under a
 * new one. A timer refers to this object, so it must not refer to the request and its body.
 */
final class LimitedBody {

    private enum State {
        /** The call has its permit, and the body no subscriber. */
        UNREAD,
        /** The permit has gone back, and a subscriber needs another. */
        RELEASED,
        /** The body has a subscriber, or is not counted. */
        SETTLED
    }

    /** How long a body may lack a subscriber. Its open connection keeps it from the garbage collector. */
    private static final int UNREAD_SECONDS = 10;

    private final ClientCall call;
    private final Limiter limiter;
    private final AtomicReference<State> state = new AtomicReference<>(State.UNREAD);
    private final Disposable.Swap timer = Disposables.swap();
    private volatile boolean begun;

    LimitedBody(ClientCall call, Limiter limiter) {
        this.call = call;
        this.limiter = limiter;
    }

    /** The response has been delivered, and may have been dropped. */
    void awaitSubscriber() {
        if (state.get() == State.UNREAD) {
            timer.update(Schedulers.parallel().schedule(this::releaseUntilRead, UNREAD_SECONDS, TimeUnit.SECONDS));
        }
    }

    void releaseUntilRead() {
        leaveUnread(State.RELEASED);
    }

    /** For a body that is of no more use, and must not wait for a permit just to be drained. */
    void releaseIfUnread() {
        leaveUnread(State.SETTLED);
    }

    private void leaveUnread(State next) {
        if (state.compareAndSet(State.UNREAD, next)) {
            timer.dispose();
            call.abandon();
        }
    }

    Flux<DataBuffer> watch(Flux<DataBuffer> body) {
        return Flux.deferContextual(subscriber -> switch (state.getAndSet(State.SETTLED)) {
            case UNREAD -> underThePermit(body);
            case RELEASED -> underANewPermit(body, subscriber);
            // Spring subscribes again to make sure that a body is released. That fails, but says nothing of the call.
            case SETTLED -> body;
        });
    }

    private Flux<DataBuffer> underThePermit(Flux<DataBuffer> body) {
        timer.dispose();
        return body.doOnNext(buffer -> begun = true)
                .doOnComplete(call::finish)
                .doOnError(call::fail)
                .doOnCancel(() -> {
                    if (begun) {
                        call.finish();
                    } else {
                        call.abandon();
                    }
                });
    }

    private Flux<DataBuffer> underANewPermit(Flux<DataBuffer> body, ContextView subscriber) {
        AtomicBoolean subscribed = new AtomicBoolean();
        Runnable closeConnection = () -> {
            if (!subscribed.getAndSet(true)) {
                // A method reference would name a class that Spring 6 lacks.
                body.onErrorComplete()
                        .subscribe(buffer -> DataBufferUtils.release(buffer))
                        .dispose();
            }
        };
        ReactivePermit admission = new ReactivePermit(limiter, subscriber);
        return admission
                .aroundMany(Runnable::run, () -> {
                    Throwable refusal = admission.refusal();
                    if (refusal != null) {
                        closeConnection.run();
                        return Flux.<DataBuffer>error(LimitedExchange.marked(refusal));
                    }
                    return subscribed.getAndSet(true) ? Flux.<DataBuffer>empty() : body;
                })
                .doOnCancel(closeConnection);
    }
}
