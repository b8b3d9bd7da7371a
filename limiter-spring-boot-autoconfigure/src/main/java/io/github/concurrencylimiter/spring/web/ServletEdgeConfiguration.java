package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.web.servlet.HandlerExceptionResolver;

/** Routes and refusals on a servlet server. No bean depends on a setting, so AOT processing freezes none. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@Import({ActuatorPaths.WhenPresent.class, CatchAllHandlers.class})
public final class ServletEdgeConfiguration {

    @Bean
    RouteTable concurrencyLimiterRoutes(
            ConcurrencyLimiterProperties properties,
            ObjectProvider<LimiterCatalog> catalog,
            ObjectProvider<ActuatorPaths> actuator,
            StartupMistakes warnings,
            ApplicationContext context) {
        Environment environment = context.getEnvironment();
        String dispatcherPath = environment.getProperty("spring.mvc.servlet.path", "");
        RouteWarnings review = new RouteWarnings(environment, warnings);
        return new RouteTable(
                properties,
                catalog::getObject,
                () -> actuator.stream()
                        .flatMap(paths -> paths.under(dispatcherPath).stream())
                        .toList(),
                routes -> {
                    review.repeatedPrefix(routes, "server.servlet.context-path");
                    if (context.containsBean("tomcatServletWebServerFactory")) {
                        review.tooFewThreads(routes);
                    }
                });
    }

    @Bean
    ServletRefusals concurrencyLimiterRefusals(
            ConcurrencyLimiterProperties properties, ObjectProvider<ServletRefusalWriter> writer) {
        return new ServletRefusals(new Refusals(properties.web().retryAfter()), writer);
    }

    @Bean
    ServletRouteFilter concurrencyLimiterRouteFilter(RouteTable routes, ServletRefusals refusals) {
        return new ServletRouteFilter(routes, refusals);
    }

    @Bean
    RejectionFilter concurrencyLimiterRejectionFilter(ServletRefusals refusals) {
        return new RejectionFilter(refusals);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnClass(HandlerExceptionResolver.class)
    static class WithSpringMvc {

        @Bean
        RejectionResolver concurrencyLimiterRejectionResolver(ServletRefusals refusals) {
            return new RejectionResolver(refusals);
        }
    }
}
