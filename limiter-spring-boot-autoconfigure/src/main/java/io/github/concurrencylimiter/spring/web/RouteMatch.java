package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallContextHeaders;
import io.github.concurrencylimiter.Priority;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;

/** A route that applies to a request, with the pattern and the reading of the path by which it does. */
public record RouteMatch(Route route, PathPattern pattern, PathContainer path) {

    public boolean needsPrincipal() {
        RouteKey key = route.key();
        return key != null && key.source() == RouteKey.Source.PRINCIPAL;
    }

    /** The route's priority, key and deadline. What it leaves out is inherited. */
    CallContext contextFor(Admission.Request request, CallContext inherited) {
        Priority priority = route.settings().priority();
        Duration deadline = route.settings().deadline();
        String key = keyOf(request);
        CallContext context = priority == null ? inherited : inherited.withPriority(priority);
        context = key == null ? context : context.withTenant(key);
        return deadline == null ? context : context.withTimeout(deadline);
    }

    /** Null if the route has no key. Requests that lack its value share one. */
    @Nullable
    String keyOf(Admission.Request request) {
        RouteKey key = route.key();
        if (key == null) {
            return null;
        }
        return CallContextHeaders.boundedTenant(
                switch (key.source()) {
                    case HEADER -> request.header(key.name());
                    case PATH -> variable(key.name());
                    case PRINCIPAL -> request.principal();
                    case CLIENT_ADDRESS -> request.clientAddress();
                });
    }

    private @Nullable String variable(String name) {
        return Objects.requireNonNull(pattern.matchAndExtract(path))
                .getUriVariables()
                .get(name);
    }
}
