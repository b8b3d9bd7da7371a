package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.Limiter;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;

/** A route that applies to a request, with the pattern and the reading of the path by which it does. */
public record RouteMatch(Route route, PathPattern pattern, PathContainer path) {

    /** What a key can be made of, on any server. Each gives null if the request lacks it. */
    public interface Request {

        @Nullable
        String header(String name);

        @Nullable
        String principal();

        @Nullable
        String clientAddress();
    }

    public boolean needsPrincipal() {
        RouteKey key = route.key();
        return key != null && key.source() == RouteKey.Source.PRINCIPAL;
    }

    /** Each route's limiter, with its options and this request's key. */
    public static List<Limiter> limitersOf(List<RouteMatch> matches, Request request) {
        return matches.stream().map(match -> match.limiterFor(request)).toList();
    }

    private Limiter limiterFor(Request request) {
        RouteKey key = route.key();
        if (key == null) {
            return route.view();
        }
        String value = switch (key.source()) {
            case HEADER -> request.header(key.name());
            case PATH -> variable(key.name());
            case PRINCIPAL -> request.principal();
            case CLIENT_ADDRESS -> request.clientAddress();
        };
        return route.view().forKey(RouteKey.of(value));
    }

    private @Nullable String variable(String name) {
        return Objects.requireNonNull(pattern.matchAndExtract(path))
                .getUriVariables()
                .get(name);
    }
}
