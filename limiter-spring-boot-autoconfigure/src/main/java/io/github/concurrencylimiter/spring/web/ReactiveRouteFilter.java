package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Applies the routes on WebFlux, where a request waits without a thread. It has no order, so it is the last filter: it
 * sees the path and method that the controller will, and requests that security turns away take no permit.
 *
 * <p>The pending admission is the resource. However the exchange ends, the admission is either withdrawn or its permit
 * is closed, even if the client leaves just as it is granted.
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
        if (routes.isEmpty() || isOnManagementPort(exchange)) {
            return chain.filter(exchange);
        }
        ServerHttpRequest request = exchange.getRequest();
        List<ConcurrencyLimiter> limiters =
                routes.limitersFor(request.getMethod().name(), request.getPath().pathWithinApplication());
        return pass(limiters, exchange, chain);
    }

    /** Actuator's own server runs in a child context, which inherits the application's filters. */
    private boolean isOnManagementPort(ServerWebExchange exchange) {
        ApplicationContext serving = exchange.getApplicationContext();
        return serving != null
                && application.equals(serving.getParent())
                && Objects.equals(serving.getId(), application.getId() + ":management");
    }

    private Mono<Void> pass(List<ConcurrencyLimiter> limiters, ServerWebExchange exchange, WebFilterChain chain) {
        if (limiters.isEmpty()) {
            return chain.filter(exchange);
        }
        Mono<Void> rest = Mono.defer(() -> pass(limiters.subList(1, limiters.size()), exchange, chain));
        return Mono.using(
                limiters.get(0)::acquireAsync,
                admission -> {
                    // As a value, since Reactor would log a rejection that came just after the client had left.
                    CompletableFuture<Mono<Void>> next = admission.handle((permit, failure) -> failure == null
                            ? rest.doOnSuccess(done -> closeIfServed(permit, exchange))
                            : Mono.defer(() -> refusals.handle(exchange, failure)));
                    return Mono.fromFuture(next, true).flatMap(Function.identity());
                },
                ReactiveRouteFilter::abandon);
    }

    /** A quick error says nothing of how fast the service is, so its permit is left to be abandoned. */
    private static void closeIfServed(Permit permit, ServerWebExchange exchange) {
        HttpStatusCode status = exchange.getResponse().getStatusCode();
        if (status == null || !status.isError()) {
            permit.close();
        }
    }

    private static void abandon(CompletableFuture<Permit> admission) {
        if (!admission.isDone()) {
            admission.cancel(false);
        }
        if (!admission.isCompletedExceptionally()) {
            admission.join().closeAsFailed();
        }
    }
}
