package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter;

/** Routes and refusals on WebFlux. No bean depends on a setting, so AOT processing freezes none. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@Import(ActuatorPaths.WhenPresent.class)
@ImportRuntimeHints(CatchAllBypass.Hints.class)
public final class ReactiveEdgeConfiguration {

    @Bean
    RouteTable concurrencyLimiterRoutes(
            ConcurrencyLimiterProperties properties,
            ObjectProvider<LimiterCatalog> catalog,
            ObjectProvider<ActuatorPaths> actuator,
            Environment environment) {
        return new RouteTable(
                properties,
                catalog::getObject,
                () -> actuator.stream()
                        .flatMap(paths -> paths.under("").stream())
                        .toList(),
                environment,
                "spring.webflux.base-path");
    }

    @Bean
    ReactiveRefusals concurrencyLimiterRefusals(
            ConcurrencyLimiterProperties properties,
            ObjectProvider<ReactiveRefusalWriter> writer,
            ObjectProvider<HandlerMapping> mappings) {
        return new ReactiveRefusals(
                new Refusals(properties.web().retryAfter()),
                writer.getIfAvailable(() -> (exchange, rejection) -> ReactiveRefusals.writeProblem(exchange)),
                mappings);
    }

    @Bean
    SmartInitializingSingleton concurrencyLimiterCatchAllBypass(
            ObjectProvider<RequestMappingHandlerAdapter> adapters, ApplicationContext context) {
        return () -> adapters.forEach(adapter -> CatchAllBypass.installInWebFlux(adapter, context));
    }

    @Bean
    ReactiveRouteFilter concurrencyLimiterRouteFilter(
            RouteTable routes, ReactiveRefusals refusals, ApplicationContext application) {
        return new ReactiveRouteFilter(routes, refusals, application);
    }
}
