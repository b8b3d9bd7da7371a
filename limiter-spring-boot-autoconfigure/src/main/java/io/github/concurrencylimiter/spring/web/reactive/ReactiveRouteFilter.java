package io.github.concurrencylimiter.spring.web.reactive;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.spring.reactive.ReactivePermit;
import io.github.concurrencylimiter.spring.reactive.ReactorScopes;
import io.github.concurrencylimiter.spring.web.Admission;
import io.github.concurrencylimiter.spring.web.RouteMatch;
import io.github.concurrencylimiter.spring.web.RouteTable;
import java.net.InetSocketAddress;
import java.security.Principal;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.cors.reactive.CorsUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Applies the routes on WebFlux, where a request waits without a thread. It has no order, so it is the last filter: it
 * sees the path and method that the controller will, and requests that security turns away take no permit.
 */
final class ReactiveRouteFilter implements WebFilter {

    private final RouteTable routes;
    private final ReactiveRefusals refusals;
    private final ApplicationContext application;

    ReactiveRouteFilter(RouteTable routes, ReactiveRefusals refusals, ApplicationContext application) {
        this.routes = routes;
        this.refusals = refusals;
        this.application = application;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        if (routes.isEmpty() || CorsUtils.isPreFlightRequest(exchange.getRequest()) || isOnManagementPort(exchange)) {
            return chain.filter(exchange);
        }
        ServerHttpRequest request = exchange.getRequest();
        List<RouteMatch> matches =
                routes.matchesFor(request.getMethod().name(), request.getPath().pathWithinApplication());
        if (matches.isEmpty()) {
            return chain.filter(exchange);
        }
        Mono<Principal> principal =
                matches.stream().anyMatch(RouteMatch::needsPrincipal) ? exchange.getPrincipal() : Mono.empty();
        return Mono.deferContextual(subscriber -> principal
                .mapNotNull(Principal::getName)
                .singleOptional()
                .flatMap(user -> {
                    // Nothing is taken from the thread, which may be at work for another request.
                    Admission admission = Admission.of(
                            matches,
                            new ContextSource(request, user.orElse(null)),
                            Objects.requireNonNull(subscriber.getOrDefault(CallContext.class, CallContext.empty())));
                    CallScope outer =
                            Objects.requireNonNull(subscriber.getOrDefault(CallScope.class, CallScope.empty()));
                    return admission.refusal() != null
                            ? refusals.handle(exchange, admission.refusal())
                            : pass(admission.limiters(), outer.with(admission.context()), exchange, chain);
                }));
    }

    /** Actuator's own server runs in a child context, which inherits the application's filters. */
    private boolean isOnManagementPort(ServerWebExchange exchange) {
        ApplicationContext serving = exchange.getApplicationContext();
        return serving != null
                && application.equals(serving.getParent())
                && Objects.equals(serving.getId(), application.getId() + ":management");
    }

    private Mono<Void> pass(List<Limiter> limiters, CallScope scope, ServerWebExchange exchange, WebFilterChain chain) {
        if (limiters.isEmpty()) {
            return ReactorScopes.one(scope, () -> chain.filter(new ScopedExchange(exchange, scope)));
        }
        ServerHttpResponse response = exchange.getResponse();
        return Mono.deferContextual(subscriber -> {
            ReactivePermit permit = new ReactivePermit(limiters.get(0), subscriber, scope);
            return permit.aroundOne(Runnable::run, () -> {
                Throwable refusal = permit.refusal();
                return refusal != null
                        ? refusals.handle(exchange, refusal)
                        : pass(limiters.subList(1, limiters.size()), permit.scope(), exchange, chain)
                                .doOnSuccess(done -> permit.setServed(!isError(response)))
                                .doOnCancel(() -> permit.setServed(response.isCommitted() && !isError(response)));
            });
        });
    }

    private static boolean isError(ServerHttpResponse response) {
        HttpStatusCode status = response.getStatusCode();
        return status != null && status.isError();
    }

    private record ContextSource(
            ServerHttpRequest request, @Nullable String principal) implements Admission.Request {

        @Override
        public @Nullable String header(String name) {
            return request.getHeaders().getFirst(name);
        }

        /** An address from a forwarding header is only text. */
        @Override
        public @Nullable String clientAddress() {
            InetSocketAddress client = request.getRemoteAddress();
            if (client == null) {
                return null;
            }
            return client.isUnresolved()
                    ? client.getHostString()
                    : client.getAddress().getHostAddress();
        }
    }
}
