package io.github.concurrencylimiter.spring.web;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.annotation.EnableAsync;

/** A real application on a free loopback port. */
final class Server implements AutoCloseable {

    private final ConfigurableApplicationContext context;

    private Server(WebApplicationType type, Class<?> extras, String... settings) {
        context = new SpringApplicationBuilder(Application.class, extras)
                .web(type)
                .registerShutdownHook(false)
                .logStartupInfo(false)
                .properties(
                        "server.port=0",
                        "server.address=" + InetAddress.getLoopbackAddress().getHostAddress(),
                        "server.shutdown=immediate",
                        "spring.main.banner-mode=off",
                        "concurrency-limiter.executors.none.max-concurrent=0")
                .properties(settings)
                .run();
    }

    static Server tomcat(Class<?> extras, String... settings) {
        return new Server(WebApplicationType.SERVLET, extras, settings);
    }

    static Server netty(Class<?> extras, String... settings) {
        return new Server(WebApplicationType.REACTIVE, extras, settings);
    }

    /** The settings for limiters that are given one setting a line, and for routes with blanks between theirs. */
    static String[] settings(String limiters, List<String> routes, String... more) {
        List<String> settings = new ArrayList<>(List.of(more));
        limiters.lines().forEach(line -> settings.add("concurrency-limiter.instances." + line));
        for (int i = 0; i < routes.size(); i++) {
            for (String option : routes.get(i).split(" ", -1)) {
                settings.add("concurrency-limiter.web.routes[" + i + "]." + option);
            }
        }
        return settings.toArray(String[]::new);
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    int port(String setting) {
        return context.getEnvironment().getRequiredProperty(setting, Integer.class);
    }

    Client open(String method, String path, String... headers) throws IOException {
        return new Client(port("local.server.port"), method, path, headers);
    }

    Client.Answer send(String method, String path, String... headers) throws IOException {
        try (Client client = open(method, path, headers)) {
            return client.answer();
        }
    }

    Client.Answer get(String path, String... headers) throws IOException {
        return send("GET", path, headers);
    }

    ConcurrencyLimiter limiter(String name) {
        return bean(LimiterRegistry.class).get(name);
    }

    void awaitCounts(String limiter, int running, int waiting) {
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(5))
                .untilAsserted(() -> assertThat(limiter(limiter).stats())
                        .as("running and waiting in '%s'", limiter)
                        .extracting(LimiterStats::running, LimiterStats::waiting)
                        .containsExactly(running, waiting));
    }

    void assertNothingLeaked() {
        bean(LimiterRegistry.class).all().forEach(limiter -> {
            awaitCounts(limiter.name(), 0, 0);
            eventually(() -> assertThat(limiter.holders()).isEmpty());
        });
    }

    @Override
    public void close() {
        context.close();
    }

    /** With both servers on the class path, Tomcat would serve WebFlux too. */
    @EnableAutoConfiguration(
            excludeName = {
                "org.springframework.boot.tomcat.autoconfigure.reactive.TomcatReactiveWebServerAutoConfiguration",
                "org.springframework.boot.tomcat.autoconfigure.actuate.web.server.TomcatReactiveManagementContextAutoConfiguration",
                "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
            })
    @EnableAsync
    @Import({Shop.class, Shop.Mailer.class})
    static class Application {}
}
