package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;

/** Says which limiters a request must pass. It is filled once every bean exists, before the server takes requests. */
public final class RouteTable implements SmartInitializingSingleton {

    private static final Comparator<RouteMatch> BY_LIMITER_STRICTEST_FIRST = Comparator.comparing(
            RouteMatch::route,
            Comparator.comparing((Route route) -> route.limiter().name())
                    .thenComparing(Route::priority)
                    .thenComparing(route -> route.key() == null));

    private final ApplicationContext context;
    private final String prefixSetting;
    private final String dispatcherPath;

    private volatile List<PathPattern> exempt = List.of();
    private volatile List<Route> routes = List.of();

    /**
     * @param prefixSetting names the prefix that the server strips from a path
     * @param dispatcherPath where Actuator's paths begin
     */
    public RouteTable(ApplicationContext context, String prefixSetting, String dispatcherPath) {
        this.context = context;
        this.prefixSetting = prefixSetting;
        this.dispatcherPath = dispatcherPath;
    }

    @Override
    public void afterSingletonsInstantiated() {
        ConcurrencyLimiterProperties properties = context.getBean(ConcurrencyLimiterProperties.class);
        if (!properties.enabled() || properties.web().routes().isEmpty()) {
            return;
        }
        List<Route> checked = new ArrayList<>();
        for (ConcurrencyLimiterProperties.Route settings : properties.web().routes()) {
            Route route = Route.of(checked.size(), settings, context.getBean(LimiterCatalog.class));
            RouteChecks.refuseHidden(checked, route);
            RouteChecks.refuseRepeatedPrefix(route, prefixSetting, context.getEnvironment());
            checked.add(route);
        }
        context.getBeanProvider(ActuatorPaths.class).ifAvailable(actuator -> exempt = actuator.under(dispatcherPath));
        routes = List.copyOf(checked);
    }

    public List<ConcurrencyLimiter> limiters() {
        return routes.stream().map(Route::limiter).distinct().toList();
    }

    public boolean isEmpty() {
        return routes.isEmpty();
    }

    /**
     * The first route that matches, if any. Where the readings of an odd path lead to different routes, there is no
     * telling which is true. So each of their limiters applies once, on the stricter terms, and in order of name, lest
     * two requests wait for each other.
     */
    public List<RouteMatch> matchesFor(String method, PathContainer path) {
        String name = method.toUpperCase(Locale.ROOT);
        PathReadings readings = PathReadings.of(path);
        List<RouteMatch> matches = new ArrayList<>(2);
        addFirstMatch(matches, name, readings.written(), Route::pattern);
        addFirstMatch(matches, name, readings.collapsed(), Route::loosePattern);
        if (!readings.resolved().equals(readings.collapsed())) {
            addFirstMatch(matches, name, readings.resolved(), Route::loosePattern);
        }
        matches.sort(BY_LIMITER_STRICTEST_FIRST);
        for (int i = matches.size() - 1; i > 0; i--) {
            if (matches.get(i)
                    .route()
                    .limiter()
                    .equals(matches.get(i - 1).route().limiter())) {
                matches.remove(i);
            }
        }
        return matches;
    }

    private void addFirstMatch(
            List<RouteMatch> matches, String method, PathContainer path, Function<Route, PathPattern> patternOf) {
        for (Route route : routes) {
            PathPattern pattern = patternOf.apply(route);
            if (route.takes(method) && pattern.matches(path)) {
                if (!isExempt(path)) {
                    matches.add(new RouteMatch(route, pattern, path));
                }
                return;
            }
        }
    }

    private boolean isExempt(PathContainer path) {
        for (PathPattern pattern : exempt) {
            if (pattern.matches(path)) {
                return true;
            }
        }
        return false;
    }
}
