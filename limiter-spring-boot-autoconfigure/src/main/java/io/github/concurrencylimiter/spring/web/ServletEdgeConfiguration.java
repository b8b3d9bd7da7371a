package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.env.Environment;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.handler.HandlerExceptionResolverComposite;
import org.springframework.web.servlet.mvc.method.annotation.ExceptionHandlerExceptionResolver;

/** Routes and refusals on a servlet server. No bean depends on a setting, so AOT processing freezes none. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@Import(ActuatorPaths.WhenPresent.class)
public final class ServletEdgeConfiguration {

    @Bean
    RouteTable concurrencyLimiterRoutes(
            ConcurrencyLimiterProperties properties,
            ObjectProvider<LimiterCatalog> catalog,
            ObjectProvider<ActuatorPaths> actuator,
            Environment environment) {
        String dispatcherPath = environment.getProperty("spring.mvc.servlet.path", "");
        return new RouteTable(
                properties,
                catalog::getObject,
                () -> actuator.stream()
                        .flatMap(paths -> paths.under(dispatcherPath).stream())
                        .toList(),
                environment,
                "server.servlet.context-path");
    }

    @Bean
    ApplicationListener<ContextRefreshedEvent> concurrencyLimiterThreadAdvice(
            RouteTable routes, ApplicationContext context) {
        return refreshed -> {
            if (context.equals(refreshed.getApplicationContext())) {
                TomcatThreads.warnIfTooFew(routes.limiters(), context);
            }
        };
    }

    @Bean
    ServletRefusals concurrencyLimiterRefusals(
            ConcurrencyLimiterProperties properties,
            ObjectProvider<ServletRefusalWriter> writer,
            ObjectProvider<MvcCors> cors) {
        return new ServletRefusals(new Refusals(properties.web().retryAfter()), writer, cors);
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
    @ImportRuntimeHints(CatchAllBypass.Hints.class)
    static class WithSpringMvc {

        @Bean
        MvcCors concurrencyLimiterCors(ObjectProvider<HandlerMapping> mappings) {
            return new MvcCors(mappings);
        }

        @Bean
        SmartInitializingSingleton concurrencyLimiterCatchAllBypass(
                ObjectProvider<HandlerExceptionResolver> resolvers, ApplicationContext context) {
            return () -> resolvers.stream()
                    .flatMap(resolver -> resolver instanceof HandlerExceptionResolverComposite composite
                            ? composite.getExceptionResolvers().stream()
                            : Stream.of(resolver))
                    .filter(ExceptionHandlerExceptionResolver.class::isInstance)
                    .forEach(resolver -> CatchAllBypass.installInMvc(resolver, context));
        }

        @Bean
        RejectionResolver concurrencyLimiterRejectionResolver(ServletRefusals refusals) {
            return new RejectionResolver(refusals);
        }
    }
}
