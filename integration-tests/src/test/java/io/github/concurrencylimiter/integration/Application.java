package io.github.concurrencylimiter.integration;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** A real Spring Boot application. Its settings are one on each line, and {@link OnlyWhatIsUsed} reads one of them. */
public record Application(ConfigurableApplicationContext context) implements AutoCloseable {

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @EnableAutoConfiguration
    static class Bare {}

    /** With no web server. */
    public static Application start(String settings, Class<?>... beans) {
        return start(WebApplicationType.NONE, settings, beans);
    }

    /** With Tomcat on a free loopback port. */
    public static Application serve(String settings, Class<?>... beans) {
        return start(WebApplicationType.SERVLET, settings, beans);
    }

    private static Application start(WebApplicationType stack, String settings, Class<?>... beans) {
        return new Application(new SpringApplicationBuilder(Bare.class)
                .sources(beans)
                .web(stack)
                .registerShutdownHook(false)
                .properties(
                        "server.port=0",
                        "server.address=127.0.0.1",
                        "server.shutdown=immediate",
                        "spring.main.banner-mode=off")
                .properties(settings.lines().toArray(String[]::new))
                .run());
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public ConcurrencyLimiter limiter(String name) {
        return bean(LimiterRegistry.class).get(name);
    }

    public String url(String path) {
        return "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path;
    }

    public CompletableFuture<HttpResponse<String>> get(String path) {
        return CLIENT.sendAsync(HttpRequest.newBuilder(URI.create(url(path))).build(), BodyHandlers.ofString());
    }

    /** Shows that nothing leaked: no call runs or waits, and the whole limit can be taken. */
    public static void assertIdle(ConcurrencyLimiter limiter) {
        eventually(() -> assertThat(limiter.stats().running() + limiter.stats().waiting())
                .isZero());
        Stream.generate(limiter::acquire)
                .limit(limiter.stats().limit())
                .toList()
                .forEach(Permit::close);
    }

    @Override
    public void close() {
        context.close();
    }
}
