package io.github.concurrencylimiter.benchmarks.chain;

import java.net.InetAddress;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.springframework.boot.Banner;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Three Spring Boot applications on loopback: a shop calls orders, which calls stock. Only the shop knows of priorities. */
final class Chain implements AutoCloseable {

    /** What guards each service. */
    enum Guard {
        PROPAGATING("this limiter, with `propagate`"),
        NOT_PROPAGATING("this limiter, without `propagate`"),
        BULKHEADS("Resilience4j's bulkheads");

        final String label;

        Guard(String label) {
            this.label = label;
        }
    }

    static final int WORK_MILLIS = 100;
    static final int DEADLINE_MILLIS = 1_000;

    /** More than the first two services need, and with their queues less than Tomcat's threads. */
    private static final int RELAY_LIMIT = 150;

    private static final int QUEUE_SIZE = 16;
    private static final String HOST = InetAddress.getLoopbackAddress().getHostAddress();
    private static final List<String> TRUSTING = List.of("path=/** trust-caller=true");
    private static final List<String> SHOP = List.of(
            "path=/checkout priority=high deadline=" + DEADLINE_MILLIS + "ms",
            "path=/** priority=low deadline=" + DEADLINE_MILLIS + "ms");

    private final Guard guard;
    private final Deque<ConfigurableApplicationContext> services = new ArrayDeque<>();
    private final String shop;

    /** @param workers how many requests the stock service can work on at once */
    Chain(Guard guard, int workers) {
        this.guard = guard;
        try {
            String stock = start(Services.Stock.class, workers, TRUSTING, "chain.workers=" + workers);
            shop = relayTo(relayTo(stock, TRUSTING), SHOP);
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
    }

    URI uri(String path) {
        return URI.create(shop + path);
    }

    private String relayTo(String next, List<String> routes) {
        List<String> settings = new ArrayList<>(List.of("chain.next=" + next));
        if (guard == Guard.PROPAGATING) {
            settings.add("concurrency-limiter.clients[0].url=" + next + "/**");
            settings.add("concurrency-limiter.clients[0].propagate=true");
        }
        return start(Services.Relay.class, RELAY_LIMIT, routes, settings.toArray(String[]::new));
    }

    private String start(Class<?> controller, int limit, List<String> routes, String... settings) {
        SpringApplicationBuilder service = new SpringApplicationBuilder(Services.Application.class, controller)
                .bannerMode(Banner.Mode.OFF)
                .properties(
                        "server.port=0",
                        "server.address=" + HOST,
                        "server.shutdown=immediate",
                        "server.tomcat.max-keep-alive-requests=-1",
                        "logging.level.root=error")
                .properties(settings);
        if (guard == Guard.BULKHEADS) {
            service.sources(Services.BulkheadFilter.class).properties("chain.limit=" + limit);
        } else {
            service.properties(
                    "concurrency-limiter.instances.site.max-concurrent=" + limit,
                    "concurrency-limiter.instances.site.queue-size=" + QUEUE_SIZE,
                    "concurrency-limiter.instances.site.queue-timeout=500ms");
            for (int i = 0; i < routes.size(); i++) {
                for (String option : (routes.get(i) + " limiter=site").split(" ", -1)) {
                    service.properties("concurrency-limiter.web.routes[" + i + "]." + option);
                }
            }
        }
        ConfigurableApplicationContext context = service.run();
        services.push(context);
        return "http://" + HOST + ":" + context.getEnvironment().getRequiredProperty("local.server.port");
    }

    @Override
    public void close() {
        services.forEach(ConfigurableApplicationContext::close);
    }
}
