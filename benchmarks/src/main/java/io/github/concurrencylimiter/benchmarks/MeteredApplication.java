package io.github.concurrencylimiter.benchmarks;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** A real application whose limiter has its meters bound, so that we are measured as we run in production. */
final class MeteredApplication {

    static final String LIMITER = "measured";

    private MeteredApplication() {}

    static ConcurrencyLimiter limiter(int maxConcurrent, int queueSize) {
        return start(maxConcurrent, queueSize).getBean(LimiterRegistry.class).get(LIMITER);
    }

    static ConfigurableApplicationContext start(int maxConcurrent, int queueSize, Class<?>... beans) {
        String instance = "concurrency-limiter.instances." + LIMITER;
        ConfigurableApplicationContext context = new SpringApplicationBuilder(AutoConfigured.class)
                .sources(beans)
                .bannerMode(Banner.Mode.OFF)
                .web(WebApplicationType.NONE)
                .properties(
                        "logging.level.root=warn",
                        instance + ".max-concurrent=" + maxConcurrent,
                        instance + ".queue-size=" + queueSize)
                .run();
        MeterRegistry meters = new SimpleMeterRegistry();
        context.getBeanProvider(MeterBinder.class).forEach(binder -> binder.bindTo(meters));
        // Throws unless they are bound.
        meters.get("concurrency.limiter.admitted").tag("name", LIMITER).meter();
        return context;
    }

    @EnableAutoConfiguration
    static class AutoConfigured {}
}
