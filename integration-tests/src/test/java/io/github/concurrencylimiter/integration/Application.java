package io.github.concurrencylimiter.integration;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** A real Spring Boot application. Its settings are one on each line, and {@link OnlyWhatIsUsed} reads one of them. */
public record Application(ConfigurableApplicationContext context) implements AutoCloseable {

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

    @Override
    public void close() {
        context.close();
    }
}
