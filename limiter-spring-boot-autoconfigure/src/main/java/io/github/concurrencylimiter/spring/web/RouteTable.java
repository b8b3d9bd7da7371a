package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.spring.configuration.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.support.LimiterCatalog;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;

/** Says which limiters a request must pass. It is filled once every bean exists, before the server takes requests. */
final class RouteTable implements SmartInitializingSingleton {

    private final ConcurrencyLimiterProperties properties;
    private final Supplier<LimiterCatalog> catalog;
    private final Supplier<List<PathPattern>> exemptions;
    private final Consumer<List<Route>> review;

    private volatile List<PathPattern> exempt = List.of();
    private volatile List<Route> routes = List.of();

    RouteTable(
            ConcurrencyLimiterProperties properties,
            Supplier<LimiterCatalog> catalog,
            Supplier<List<PathPattern>> exemptions,
            Consumer<List<Route>> review) {
        this.properties = properties;
        this.catalog = catalog;
        this.exemptions = exemptions;
        this.review = review;
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (!properties.enabled() || properties.web().routes().isEmpty()) {
            return;
        }
        List<Route> checked = new ArrayList<>();
        for (ConcurrencyLimiterProperties.Route settings : properties.web().routes()) {
            Route route = Route.of(checked.size(), settings, catalog.get());
            HiddenRoutes.check(checked, route);
            checked.add(route);
        }
        review.accept(checked);
        exempt = exemptions.get();
        routes = List.copyOf(checked);
    }

    boolean isEmpty() {
        return routes.isEmpty();
    }

    /**
     * The limiter of the first route that matches, if any. Where the readings of an odd path lead to different routes,
     * there is no telling which is true, so all apply: in order of name, lest two requests wait for each other.
     */
    List<ConcurrencyLimiter> limitersFor(String method, PathContainer path) {
        String name = method.toUpperCase(Locale.ROOT);
        PathReadings readings = PathReadings.of(path);
        List<ConcurrencyLimiter> limiters = new ArrayList<>(1);
        addFirstMatch(limiters, name, readings.written(), Route::pattern);
        addFirstMatch(limiters, name, readings.collapsed(), Route::loosePattern);
        if (!readings.resolved().equals(readings.collapsed())) {
            addFirstMatch(limiters, name, readings.resolved(), Route::loosePattern);
        }
        limiters.sort(Comparator.comparing(ConcurrencyLimiter::name));
        return limiters;
    }

    private void addFirstMatch(
            List<ConcurrencyLimiter> limiters,
            String method,
            PathContainer path,
            Function<Route, PathPattern> patternOf) {
        for (Route route : routes) {
            if (route.takes(method) && patternOf.apply(route).matches(path)) {
                if (!limiters.contains(route.limiter()) && !isExempt(path)) {
                    limiters.add(route.limiter());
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
