package io.github.concurrencylimiter.spring.web.reactive;

import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.web.ActuatorPaths;
import io.github.concurrencylimiter.spring.web.CatchAllBypass;
import io.github.concurrencylimiter.spring.web.ReactiveRefusalWriter;
import io.github.concurrencylimiter.spring.web.Refusals;
import io.github.concurrencylimiter.spring.web.RouteTable;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.function.server.EntityResponse;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter;

/** Routes and refusals on WebFlux. No bean depends on a setting, so AOT processing freezes none. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@Import(ActuatorPaths.WhenPresent.class)
@ImportRuntimeHints({CatchAllBypass.Hints.class, ReactiveEdgeConfiguration.Hints.class})
public final class ReactiveEdgeConfiguration {

    @Bean
    RouteTable concurrencyLimiterRoutes(ApplicationContext context) {
        return new RouteTable(context, "spring.webflux.base-path", "");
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

    @Bean
    BlockingControllers concurrencyLimiterBlockingControllers() {
        return new BlockingControllers();
    }

    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            hints.reflection().registerMethod(BlockingControllers.getter(), ExecutableMode.INVOKE);
            // A limited method's functional response keeps its permit by a proxy.
            hints.proxies().registerJdkProxy(AopProxyUtils.completeJdkProxyInterfaces(EntityResponse.class));
        }
    }
}
