package io.github.concurrencylimiter.spring.registry;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

@ExtendWith(OutputCaptureExtension.class)
class UnusedSharesTest {

    private static final String WARNING = "concurrency-limiter.instances.reports.max-concurrent-per-key has no effect";

    /** With all our beans, none of which may pass for the application's own. */
    private static final WebApplicationContextRunner APPLICATION = new WebApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(AopAutoConfiguration.class))
            .withConfiguration(
                    AutoConfigurations.of(ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                            .filter(name -> name.startsWith("io.github.concurrencylimiter"))
                            .map(name -> ClassUtils.resolveClassName(name, null))
                            .toArray(Class<?>[]::new)))
            .withPropertyValues("management.endpoints.web.exposure.include=*");

    private static final WebApplicationContextRunner SHARED = APPLICATION.withPropertyValues(
            "concurrency-limiter.instances.reports.max-concurrent=8",
            "concurrency-limiter.instances.reports.max-concurrent-per-key=2");

    private static final WebApplicationContextRunner ROUTE = SHARED.withPropertyValues(
            "concurrency-limiter.web.routes[0].path=/reports/**", "concurrency-limiter.web.routes[0].limiter=Reports");

    private static final WebApplicationContextRunner CLIENT = SHARED.withPropertyValues(
            "concurrency-limiter.clients[0].url=https://*.example/**",
            "concurrency-limiter.clients[0].limiter=reports");

    @Test
    void routeWithNoKeyIsWarnedOf(CapturedOutput output) {
        ROUTE.run(context -> assertThat(context).hasNotFailed());

        assertThat(output)
                .containsOnlyOnce(WARNING + ": the route /reports/** uses the limiter without a key")
                .contains("Set key on the route");
    }

    @Test
    void methodWithNoKeyStopsAStrictStart() {
        SHARED.withBean(Unkeyed.class)
                .withPropertyValues("concurrency-limiter.strict=true")
                .run(context ->
                        assertThat(context).getFailure().hasStackTraceContaining(WARNING + ": Unkeyed.report() uses"));
    }

    @Test
    void clientThatIsNotPerHostIsWarnedOf(CapturedOutput output) {
        CLIENT.run(context -> assertThat(output).containsOnlyOnce(WARNING).doesNotContain(".example"));
    }

    static Stream<Named<WebApplicationContextRunner>> innocent() {
        return Stream.of(
                Named.of("nothing uses the limiter", SHARED),
                Named.of("another method has a key", SHARED.withUserConfiguration(Unkeyed.class, Keyed.class)),
                Named.of(
                        "another route has a key",
                        ROUTE.withPropertyValues(
                                "concurrency-limiter.web.routes[1].path=/**",
                                "concurrency-limiter.web.routes[1].limiter=reports",
                                "concurrency-limiter.web.routes[1].key=principal")),
                Named.of(
                        "the host is the key",
                        CLIENT.withPropertyValues("concurrency-limiter.clients[0].per-host=true")),
                Named.of("code has the registry", ROUTE.withBean(ByHand.class)),
                Named.of("its bean is named like ours", ROUTE.withUserConfiguration(NamedLikeOurs.class)),
                Named.of("a lazy bean may", ROUTE.withPropertyValues("spring.main.lazy-initialization=true")),
                Named.of("limits are off", ROUTE.withPropertyValues("concurrency-limiter.enabled=false")),
                Named.of(
                        "the share is a default",
                        APPLICATION
                                .withBean(Unkeyed.class)
                                .withPropertyValues(
                                        "concurrency-limiter.instances.reports.max-concurrent=8",
                                        "concurrency-limiter.defaults.max-concurrent-per-key=2")),
                Named.of(
                        "the limiter is a bean",
                        APPLICATION
                                .withBean(Unkeyed.class)
                                .withBean(
                                        ConcurrencyLimiter.class,
                                        () -> ConcurrencyLimiter.builder("reports")
                                                .maxConcurrent(8)
                                                .maxConcurrentPerKey(2)
                                                .build())));
    }

    @ParameterizedTest
    @MethodSource("innocent")
    void innocentApplicationStartsInStrictMode(WebApplicationContextRunner application) {
        application
                .withPropertyValues("concurrency-limiter.strict=true")
                .run(context -> assertThat(context).hasNotFailed());
    }

    static class Unkeyed {
        @ConcurrencyLimited("reports")
        public void report() {}
    }

    static class Keyed {
        @ConcurrencyLimited(name = "reports", key = "#tenant")
        public void report(String tenant) {}
    }

    record ByHand(LimiterRegistry limiters) {}

    static class NamedLikeOurs {
        @Bean
        List<LimiterRegistry> concurrencyLimiterConfig(LimiterRegistry limiters) {
            return List.of(limiters);
        }
    }
}
