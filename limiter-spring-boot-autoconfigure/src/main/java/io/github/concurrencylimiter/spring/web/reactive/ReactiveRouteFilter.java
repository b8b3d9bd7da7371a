package io.github.concurrencylimiter.spring.web.reactive;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.spring.reactive.ReactivePermit;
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
        if (matches.stream().noneMatch(RouteMatch::needsPrincipal)) {
            return pass(RouteMatch.limitersOf(matches, new KeySource(request, null)), exchange, chain);
        }
        return exchange.getPrincipal()
                .mapNotNull(Principal::getName)
                .singleOptional()
                .map(user -> new KeySource(request, user.orElse(null)))
                .flatMap(source -> pass(RouteMatch.limitersOf(matches, source), exchange, chain));
    }

    /** Actuator's own server runs in a child context, which inherits the application's filters. */
    private boolean isOnManagementPort(ServerWebExchange exchange) {
        ApplicationContext serving = exchange.getApplicationContext();
        return serving != null
                && application.equals(serving.getParent())
                && Objects.equals(serving.getId(), application.getId() + ":management");
    }

    private Mono<Void> pass(List<Limiter> limiters, ServerWebExchange exchange, WebFilterChain chain) {
        if (limiters.isEmpty()) {
            return chain.filter(exchange);
        }
        Mono<Void> rest = Mono.defer(() -> pass(limiters.subList(1, limiters.size()), exchange, chain));
        return Mono.deferContextual(subscriber -> {
            ReactivePermit permit = new ReactivePermit(limiters.get(0), subscriber);
            return permit.aroundOne(Runnable::run, () -> answer(permit, exchange, rest));
        });
    }

    private Mono<Void> answer(ReactivePermit permit, ServerWebExchange exchange, Mono<Void> rest) {
        Throwable refusal = permit.refusal();
        if (refusal != null) {
            return refusals.handle(exchange, refusal);
        }
        ServerHttpResponse response = exchange.getResponse();
        return rest.doOnSuccess(done -> permit.setServed(!isError(response)))
                .doOnCancel(() -> permit.setServed(response.isCommitted() && !isError(response)));
    }

    private static boolean isError(ServerHttpResponse response) {
        HttpStatusCode status = response.getStatusCode();
        return status != null && status.isError();
    }

    private record KeySource(
            ServerHttpRequest request, @Nullable String principal) implements RouteMatch.Request {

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
