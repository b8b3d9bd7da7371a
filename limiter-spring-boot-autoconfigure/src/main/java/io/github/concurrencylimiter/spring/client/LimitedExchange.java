package io.github.concurrencylimiter.spring.client;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.spring.diagnostics.OutboundRejection;
import io.github.concurrencylimiter.spring.reactive.ReactivePermit;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/**
 * One subscription to a limited {@code WebClient} request.
 *
 * <p>The response and its body are two publishers. Until the body has a subscriber, a cancellation of the response ends
 * the call, even one that comes after the response was delivered. From then on only the body's signals do. The call ends
 * before a terminal signal is passed on, so that a retry finds the permit free.
 */
final class LimitedExchange {

    /** How long a body may lack a subscriber. Its open connection keeps it from the garbage collector. */
    private static final int UNREAD_BODY_SECONDS = 10;

    private final ClientRequest request;
    private final Mono<ClientResponse> exchange;
    private final AtomicBoolean bodySubscribed = new AtomicBoolean();
    private volatile boolean bodyBegun;
    private volatile @Nullable ClientCall sent;

    LimitedExchange(ClientRequest request, Mono<ClientResponse> exchange) {
        this.request = request;
        this.exchange = exchange;
    }

    Mono<ClientResponse> startOn(ClientCall borrowed) {
        return send(borrowed).doOnCancel(this::abandonIfUnread);
    }

    Mono<ClientResponse> start(ClientLimit limit, ContextView subscriber) {
        ReactivePermit admission = new ReactivePermit(limit.viewFor(request.url()), subscriber);
        return admission
                .decided(Runnable::run)
                .then(Mono.defer(() -> sendOrRefuse(admission)))
                .doOnCancel(() -> {
                    if (sent == null) {
                        admission.release();
                    } else {
                        abandonIfUnread();
                    }
                });
    }

    private Mono<ClientResponse> sendOrRefuse(ReactivePermit admission) {
        Throwable refusal = admission.refusal();
        if (refusal == null) {
            return send(ClientCall.holding(admission.permit()));
        }
        return Mono.error(
                refusal instanceof CallRejectedException rejected ? OutboundRejection.mark(rejected) : refusal);
    }

    private Mono<ClientResponse> send(ClientCall call) {
        sent = call;
        return exchange.map(response -> {
                    call.answered(
                            request.method(),
                            response.statusCode(),
                            response.headers().asHttpHeaders());
                    return response.mutate().body(body -> watch(body, call)).build();
                })
                .doOnError(call::fail)
                .switchIfEmpty(Mono.fromRunnable(call::abandon))
                .doFinally(signal -> {
                    if (signal == SignalType.ON_COMPLETE && !bodySubscribed.get()) {
                        Schedulers.parallel().schedule(this::abandonIfUnread, UNREAD_BODY_SECONDS, TimeUnit.SECONDS);
                    }
                });
    }

    private Flux<DataBuffer> watch(Flux<DataBuffer> body, ClientCall call) {
        Flux<DataBuffer> watched = body.doOnNext(buffer -> bodyBegun = true)
                .doOnComplete(call::finish)
                .doOnError(call::fail)
                .doOnCancel(() -> {
                    if (bodyBegun) {
                        call.finish();
                    } else {
                        call.abandon();
                    }
                });
        // Spring subscribes again to make sure that a body is released. That fails, but says nothing of the call.
        return Flux.defer(() -> bodySubscribed.getAndSet(true) ? body : watched);
    }

    private void abandonIfUnread() {
        ClientCall call = sent;
        if (call != null && !bodySubscribed.get()) {
            call.abandon();
        }
    }
}
