package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** Routes and refusals on WebFlux. No bean depends on a setting, so AOT processing freezes none. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@Import({ActuatorPaths.WhenPresent.class, CatchAllHandlers.class})
public final class ReactiveEdgeConfiguration {

    @Bean
    RouteTable concurrencyLimiterRoutes(
            ConcurrencyLimiterProperties properties,
            ObjectProvider<LimiterCatalog> catalog,
            ObjectProvider<ActuatorPaths> actuator,
            StartupMistakes warnings,
            Environment environment) {
        RouteWarnings review = new RouteWarnings(environment, warnings);
        return new RouteTable(
                properties,
                catalog::getObject,
                () -> actuator.stream()
                        .flatMap(paths -> paths.under("").stream())
                        .toList(),
                routes -> review.repeatedPrefix(routes, "spring.webflux.base-path"));
    }

    @Bean
    ReactiveRefusals concurrencyLimiterRefusals(
            ConcurrencyLimiterProperties properties, ObjectProvider<ReactiveRefusalWriter> writer) {
        return new ReactiveRefusals(
                new Refusals(properties.web().retryAfter()),
                writer.getIfAvailable(() -> (exchange, rejection) -> ReactiveRefusals.writeProblem(exchange)));
    }

    @Bean
    ReactiveRouteFilter concurrencyLimiterRouteFilter(
            RouteTable routes, ReactiveRefusals refusals, ApplicationContext application) {
        return new ReactiveRouteFilter(routes, refusals, application);
    }
}
