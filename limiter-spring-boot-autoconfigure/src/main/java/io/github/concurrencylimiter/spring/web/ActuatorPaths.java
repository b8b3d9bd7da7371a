package io.github.concurrencylimiter.spring.web;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.endpoint.web.ExposableWebEndpoint;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoint;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/**
 * The paths that Actuator serves on the application's own port. They are those of its operations, not all under its base
 * path, which may be {@code /} and shared with controllers.
 */
public final class ActuatorPaths {

    private final ObjectProvider<PathMappedEndpoints> exposed;
    private final Environment environment;

    ActuatorPaths(ObjectProvider<PathMappedEndpoints> exposed, Environment environment) {
        this.exposed = exposed;
        this.environment = environment;
    }

    /** The patterns, for a dispatcher that is mapped to this prefix. */
    List<PathPattern> under(String prefix) {
        return exposed.stream()
                .flatMap(this::paths)
                .map(path -> ("/" + prefix + "/" + path).replaceAll("/+", "/"))
                .map(PathPatternParser.defaultInstance::parse)
                .toList();
    }

    private Stream<String> paths(PathMappedEndpoints endpoints) {
        // Such as /livez and /readyz, which stay on this port when the rest has its own.
        Stream<String> additional =
                endpoints.stream().flatMap(endpoint -> endpoint.getAdditionalPaths(WebServerNamespace.SERVER).stream());
        if (ManagementPortType.get(environment) != ManagementPortType.SAME) {
            return additional;
        }
        String base = endpoints.getBasePath();
        Stream<String> discoveryPage = base.isEmpty() ? Stream.empty() : Stream.of(base);
        Stream<String> operations =
                endpoints.stream().flatMap(ActuatorPaths::operationPaths).map(path -> base + "/" + path);
        return Stream.concat(additional, Stream.concat(discoveryPage, operations));
    }

    private static Stream<String> operationPaths(PathMappedEndpoint endpoint) {
        if (endpoint instanceof ExposableWebEndpoint web) {
            return web.getOperations().stream()
                    .map(operation -> operation.getRequestPredicate().getPath());
        }
        return Stream.of(endpoint.getRootPath() + "/**");
    }

    /** Keeps Actuator's classes out of applications that lack them. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({PathMappedEndpoints.class, ManagementPortType.class})
    public static class WhenPresent {

        @Bean
        ActuatorPaths concurrencyLimiterActuatorPaths(
                ObjectProvider<PathMappedEndpoints> exposed, Environment environment) {
            return new ActuatorPaths(exposed, environment);
        }
    }
}
