package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.settings.PathPatterns;
import java.util.List;
import java.util.stream.Collectors;

/** Finds a route that can never apply, because earlier ones take all its requests. */
final class HiddenRoutes {

    private HiddenRoutes() {}

    /** Stops the start if the earlier routes hide this one. */
    static void check(List<Route> earlier, Route route) {
        List<Route> wider = earlier.stream()
                .filter(other -> PathPatterns.covers(other.pattern(), route.pattern()))
                .filter(other ->
                        other.methods().isEmpty() || route.methods().stream().anyMatch(other::takes))
                .toList();
        boolean hidden = !wider.isEmpty()
                && route.methods().stream().allMatch(method -> wider.stream().anyMatch(other -> other.takes(method)));
        if (hidden) {
            throw new LimiterSetupException(
                    route + " can never apply: the first route that matches wins, and all its requests match "
                            + wider.stream().map(Route::toString).collect(Collectors.joining(" or ")) + ".",
                    "Move it above " + wider.get(0) + ", or remove it.");
        }
    }
}
