package io.github.concurrencylimiter.spring.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Rejection;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.util.StringUtils;
import reactor.core.publisher.Mono;

/** Servers that are set up differently: with prefixes, a management port, and a refusal writer. */
class DeploymentsTest {

    private static String[] closedTo(String path, String... more) {
        return StringUtils.concatenateStringArrays(more, new String[] {
            "concurrency-limiter.instances.closed.max-concurrent=0",
            "concurrency-limiter.web.routes[0].path=" + path,
            "concurrency-limiter.web.routes[0].limiter=closed",
            "concurrency-limiter.instances.first.max-concurrent=0",
            "concurrency-limiter.web.routes[1].path=/**",
            "concurrency-limiter.web.routes[1].limiter=first",
            "management.endpoints.web.exposure.include=health,info",
            "management.endpoint.health.probes.enabled=true",
            "management.endpoint.health.probes.add-additional-paths=true"
        });
    }

    @Test
    void tomcatUnderPrefixesWithActuatorAtTheRoot() throws IOException {
        String[] settings = closedTo(
                "/mvc/search/**",
                "server.servlet.context-path=/app",
                "spring.mvc.servlet.path=/mvc",
                "management.endpoints.web.base-path=/",
                "management.endpoints.web.path-mapping.health=alive");
        try (Server server = Server.tomcat(ServletWriter.class, settings)) {
            assertRoutesAndWriterUnder("/app/mvc", server);
            for (String prefix : List.of("/%61pp/mvc", "/app;a=b/mvc", "//app/mvc", "/x/../app/mvc", "/app//mvc")) {
                assertThat(server.get(prefix + "/search/x").status()).as(prefix).isEqualTo(503);
            }
        }
    }

    @Test
    void nettyUnderBasePathWithActuatorAtTheRoot() throws IOException {
        String[] settings = closedTo(
                "/search/**",
                "spring.webflux.base-path=/app",
                "management.endpoints.web.base-path=/",
                "management.endpoints.web.path-mapping.health=alive");
        try (Server server = Server.netty(ReactiveWriter.class, settings)) {
            assertRoutesAndWriterUnder("/app", server);
        }
    }

    private static void assertRoutesAndWriterUnder(String prefix, Server server) throws IOException {
        Client.Answer refusal = server.get(prefix + "/search/x");
        assertThat(refusal.status()).isEqualTo(503);
        assertThat(refusal.header("Retry-After")).isEqualTo("1");
        assertThat(refusal.body()).contains("closed is FULL");

        assertThat(server.get(prefix + "/alive").status()).isEqualTo(200);
        assertThat(server.get(prefix + "/info").status()).isEqualTo(200);
        assertThat(server.get(prefix + "/info/reports").body()).contains("first is FULL");

        server.limiter("first").setMaxConcurrent(10);
        Client.Answer unhandled = server.get(prefix + "/rejected/for-key");
        assertThat(unhandled.status()).isEqualTo(429);
        assertThat(unhandled.body()).contains("secret-name is KEY_FULL");
        server.assertNothingLeaked();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void managementPortIsNeverLimitedAndExemptsOnlyProbesOnTheMainPort(boolean servlet) throws IOException {
        String[] settings = closedTo(
                "/search/**",
                "management.server.port=0",
                "management.server.address=" + InetAddress.getLoopbackAddress().getHostAddress());
        try (Server server = servlet
                        ? Server.tomcat(ServletWriter.class, settings)
                        : Server.netty(ReactiveWriter.class, settings);
                Client management = new Client(server.port("local.management.port"), "GET", "/actuator/health")) {
            assertThat(management.answer().status()).isEqualTo(200);
            assertThat(server.get("/livez").status()).isEqualTo(200);
            assertThat(server.get("/actuator/health").body()).contains("first is FULL");
            server.assertNothingLeaked();
        }
    }

    private static byte[] text(Rejection rejection) {
        return (rejection.limiterName() + " is " + rejection.reason()).getBytes(UTF_8);
    }

    static class ServletWriter {
        @Bean
        ServletRefusalWriter refusalWriter() {
            return (request, response, rejection) -> response.getOutputStream().write(text(rejection));
        }
    }

    static class ReactiveWriter {
        @Bean
        ReactiveRefusalWriter refusalWriter() {
            return (exchange, rejection) -> {
                ServerHttpResponse response = exchange.getResponse();
                return response.writeWith(Mono.just(response.bufferFactory().wrap(text(rejection))));
            };
        }
    }
}
