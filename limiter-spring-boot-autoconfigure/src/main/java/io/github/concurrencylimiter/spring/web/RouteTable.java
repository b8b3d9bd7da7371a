package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.registry.LimiterUse;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;

/** Says which limiters a request must pass. It is filled once every bean exists, before the server takes requests. */
public final class RouteTable implements SmartInitializingSingleton {

    private static final Comparator<RouteMatch> STRICTEST_FIRST = Comparator.comparing(
            RouteMatch::route,
            Comparator.comparing((Route route) ->
                            Objects.requireNonNullElse(route.settings().priority(), Priority.NORMAL))
                    .thenComparing(route -> route.key() == null));

    private final ApplicationContext context;
    private final String prefixSetting;
    private final String dispatcherPath;

    private volatile List<PathPattern> actuators = List.of();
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
        LimiterCatalog catalog = context.getBean(LimiterCatalog.class);
        List<Route> checked = new ArrayList<>();
        for (ConcurrencyLimiterProperties.Route settings : properties.web().routes()) {
            Route route = Route.of(checked.size(), settings, catalog);
            RouteChecks.refuseHidden(checked, route);
            RouteChecks.refuseRepeatedPrefix(route, prefixSetting, context.getEnvironment());
            RouteChecks.refuseUnusedKey(route, catalog, properties);
            checked.add(route);
        }
        context.getBeanProvider(ActuatorPaths.class)
                .ifAvailable(actuator -> actuators = actuator.under(dispatcherPath));
        routes = List.copyOf(checked);
    }

    public List<ConcurrencyLimiter> limiters() {
        return routes.stream()
                .map(Route::use)
                .filter(Objects::nonNull)
                .map(LimiterUse::limiter)
                .distinct()
                .toList();
    }

    public boolean isEmpty() {
        return routes.isEmpty();
    }

    /** The first route that matches each reading of the path, once. The strictest comes first. */
    public List<RouteMatch> matchesFor(String method, PathContainer path) {
        String name = method.toUpperCase(Locale.ROOT);
        PathReadings readings = PathReadings.of(path);
        List<RouteMatch> matches = new ArrayList<>(2);
        addFirstMatch(matches, name, readings.written(), Route::pattern);
        addFirstMatch(matches, name, readings.collapsed(), Route::loosePattern);
        if (!readings.resolved().equals(readings.collapsed())) {
            addFirstMatch(matches, name, readings.resolved(), Route::loosePattern);
        }
        matches.sort(STRICTEST_FIRST);
        return matches;
    }

    private void addFirstMatch(
            List<RouteMatch> matches, String method, PathContainer path, Function<Route, PathPattern> patternOf) {
        for (Route route : routes) {
            PathPattern pattern = patternOf.apply(route);
            if (route.takes(method) && pattern.matches(path)) {
                if (!isActuators(path) && matches.stream().noneMatch(match -> route.equals(match.route()))) {
                    matches.add(new RouteMatch(route, pattern, path));
                }
                return;
            }
        }
    }

    private boolean isActuators(PathContainer path) {
        for (PathPattern pattern : actuators) {
            if (pattern.matches(path)) {
                return true;
            }
        }
        return false;
    }
}
