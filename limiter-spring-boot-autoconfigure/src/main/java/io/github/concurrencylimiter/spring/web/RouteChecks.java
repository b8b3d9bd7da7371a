package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.settings.PathPatterns;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;
import org.springframework.web.util.pattern.PathPatternParser;

/** Stops the start for a route that would not do what it says. */
final class RouteChecks {

    private RouteChecks() {}

    /** The server strips the prefix before a route sees the path. */
    static void refuseRepeatedPrefix(Route route, String prefixSetting, Environment environment) {
        String prefix = StringUtils.trimTrailingCharacter(
                PathPatternParser.defaultInstance.initFullPathPattern(
                        environment.getProperty(prefixSetting, "").strip()),
                '/');
        String path = route.pattern().getPatternString();
        if (!prefix.isEmpty() && (path + "/").startsWith(prefix + "/")) {
            throw new LimiterSetupException(
                    route + " starts with " + prefixSetting + ", but routes are relative to it. It would limit "
                            + prefix + path + ".",
                    "Remove " + prefix + " from the route's path. If the requests do have it twice, write "
                            + path.replaceFirst("^/([^/]+)", "/{prefix:$1}") + ".");
        }
    }

    /** The key becomes the request's tenant, so any limiter may use it, here or in another service. */
    static void refuseUnusedKey(Route route, LimiterCatalog catalog, ConcurrencyLimiterProperties properties) {
        if (route.key() != null
                && catalog.all().stream()
                        .noneMatch(limiter -> limiter.settings().takesKeys())
                && !properties.propagates()) {
            throw new LimiterSetupException(
                    route.setting() + ".key is set, but no limiter makes use of keys, and no client propagates them.",
                    "Give a limiter max-concurrent-per-key or queue-order round-robin, or remove the key.");
        }
    }

    /** Earlier routes may take all the requests of this one. */
    static void refuseHidden(List<Route> earlier, Route route) {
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
