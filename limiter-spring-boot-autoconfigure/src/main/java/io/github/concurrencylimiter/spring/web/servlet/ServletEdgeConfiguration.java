package io.github.concurrencylimiter.spring.web.servlet;

import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.web.ActuatorPaths;
import io.github.concurrencylimiter.spring.web.CatchAllBypass;
import io.github.concurrencylimiter.spring.web.Refusals;
import io.github.concurrencylimiter.spring.web.RouteTable;
import io.github.concurrencylimiter.spring.web.ServletRefusalWriter;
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
    RouteTable concurrencyLimiterRoutes(ApplicationContext context) {
        String dispatcherPath = context.getEnvironment().getProperty("spring.mvc.servlet.path", "");
        return new RouteTable(context, "server.servlet.context-path", dispatcherPath);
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
    OuterFilter concurrencyLimiterOuterFilter(ServletRefusals refusals) {
        return new OuterFilter(refusals);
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
