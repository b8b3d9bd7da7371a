package io.github.concurrencylimiter.spring.client.call;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.spring.reactive.ReactivePermit;
import io.github.concurrencylimiter.spring.reactive.ReactorScopes;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;
import reactor.util.context.ContextView;

/**
 * One subscription to a limited {@code WebClient} request.
 *
 * <p>The response and its body are two publishers. Until the body has a subscriber, a cancellation of the response ends
 * the call, even one that comes after the response was delivered. From then on only the body's signals do. The call ends
 * before a terminal signal is passed on, so that a retry finds the permit free.
 */
public final class LimitedExchange {

    /** The attribute that has the {@link CallScope} in which a request was put together. */
    public static final String ASSEMBLED_IN = LimitedExchange.class.getName() + ".scope";

    private final String method;
    private final Limiter limiter;
    private final Attempts attempts;
    private final CallScope scope;
    private final ReactivePermit admission;
    private volatile @Nullable LimitedBody sent;

    private LimitedExchange(ClientRequest request, Limiter limiter, Attempts attempts, ContextView subscriber) {
        this.method = request.method().name();
        this.limiter = limiter;
        this.attempts = attempts;
        // A retry after a pause subscribes from a timer's thread, which is inside no call.
        this.scope = ((CallScope) request.attribute(ASSEMBLED_IN).orElse(CallScope.empty()))
                .plus(ReactorScopes.of(subscriber));
        attempts.begin();
        this.admission = new ReactivePermit(limiter, subscriber, scope);
    }

    /** One attempt under this limit. Nothing is taken or sent before a subscription. */
    public static Mono<ClientResponse> of(
            ClientRequest request, ClientLimit limit, Attempts attempts, ExchangeFunction next) {
        Function<CallContext, Mono<ClientResponse>> exchange = exchange(request, limit, next);
        Limiter limiter = limit.limiter();
        return Mono.deferContextual(subscriber -> limiter == null
                ? exchange.apply(ReactorScopes.of(subscriber).context())
                : new LimitedExchange(request, limiter, attempts, subscriber).start(exchange));
    }

    private static Function<CallContext, Mono<ClientResponse>> exchange(
            ClientRequest request, ClientLimit limit, ExchangeFunction next) {
        if (limit.propagates()) {
            return context -> next.exchange(ClientRequest.from(request)
                    .headers(headers -> limit.propagate(context, headers))
                    .build());
        }
        // Later filters are asked now, so that a wait does not take them off the caller's thread.
        Mono<ClientResponse> exchange = next.exchange(request);
        return context -> exchange;
    }

    private Mono<ClientResponse> start(Function<CallContext, Mono<ClientResponse>> exchange) {
        return admission
                .decided(Runnable::run)
                .then(Mono.defer(() -> {
                    Throwable refusal = admission.refusal();
                    return refusal == null ? send(exchange) : Mono.error(marked(refusal));
                }))
                .doOnCancel(() -> {
                    LimitedBody body = sent;
                    if (body == null) {
                        admission.release();
                    } else {
                        body.releaseUntilRead();
                    }
                })
                .transform(LendingSubscriber.lending(scope));
    }

    private Mono<ClientResponse> send(Function<CallContext, Mono<ClientResponse>> exchange) {
        ClientCall call = new ClientCall(admission.permit());
        LimitedBody body = new LimitedBody(call, limiter);
        sent = body;
        // A request that a later filter makes, as for a token, must not wait for the one that it serves.
        return ReactorScopes.one(admission.scope(), () -> exchange.apply(scope.context()))
                .map(response -> watch(response, call, body))
                .doOnError(call::fail)
                .switchIfEmpty(Mono.fromRunnable(call::abandon))
                .doFinally(signal -> {
                    if (signal == SignalType.ON_COMPLETE) {
                        body.awaitSubscriber();
                    }
                });
    }

    private ClientResponse watch(ClientResponse response, ClientCall call, LimitedBody body) {
        String length = response.headers().asHttpHeaders().getFirst(HttpHeaders.CONTENT_LENGTH);
        if (call.answered(method, response.statusCode().value(), length)) {
            attempts.answered(body::releaseIfUnread);
        } else {
            body.releaseIfUnread();
        }
        return response.mutate()
                .body(buffers -> body.watch(buffers).transform(LendingSubscriber.lending(scope)))
                .build();
    }

    static Throwable marked(Throwable refusal) {
        return refusal instanceof CallRejectedException rejected ? rejected.excuseCaller() : refusal;
    }
}
