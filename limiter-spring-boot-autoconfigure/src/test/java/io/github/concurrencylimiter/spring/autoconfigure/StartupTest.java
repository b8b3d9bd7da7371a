package io.github.concurrencylimiter.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

/** What the console shows as an application starts, or fails to. */
@ExtendWith(OutputCaptureExtension.class)
class StartupTest {

    @ImportAutoConfiguration({ConcurrencyLimiterAutoConfiguration.class, LimiterExecutorsAutoConfiguration.class})
    static class Application {
        @Bean
        ConcurrencyLimiter ownLimiter() {
            return ConcurrencyLimiter.builder("own").maxConcurrent(3).build();
        }
    }

    @Test
    void logsOneLineForEachWithTheSettingsInForce(CapturedOutput output) {
        start(
                "defaults.queue-timeout=10s",
                "instances.orders.max-concurrent=8",
                "instances.orders.queue-size=4",
                "instances.search.max-concurrent=9",
                "instances.search.adaptive=true",
                "executors.mail.max-concurrent=2");

        assertThat(output.getOut().lines().filter(line -> line.contains("max-concurrent=")))
                .map(line -> line.substring(line.indexOf(" : ") + 3))
                .containsExactly(
                        "Executor 'mail': max-concurrent=2, queue-size=0, saturation-policy=abort",
                        "Limiter 'orders': max-concurrent=8, queue-size=4, queue-timeout=10s, queue-order=fair",
                        "Limiter 'own' (the bean 'ownLimiter'): max-concurrent=3, queue-size=0, queue-timeout=30s",
                        "Limiter 'search': max-concurrent=9, queue-size=0, queue-timeout=10s, queue-order=fair,"
                                + " adaptive=true, min-concurrent=1");
    }

    @Test
    void warnsWhenSwitchedOff(CapturedOutput output) {
        start("enabled=false");

        assertThat(output).containsPattern("WARN.*concurrency-limiter.enabled is false");
    }

    @ParameterizedTest(name = "lazy: {0}")
    @ValueSource(booleans = {false, true})
    void mistakeIsReportedWithItsRemedyAndNoStackTrace(boolean lazy, CapturedOutput output) {
        assertThatThrownBy(() -> application("instances.orders.max-concurent=8")
                        .lazyInitialization(lazy)
                        .run())
                .rootCause()
                .isInstanceOf(LimiterSetupException.class);

        assertThat(output.getAll())
                .containsSubsequence(
                        "APPLICATION FAILED TO START",
                        "concurrency-limiter.instances.orders.max-concurent",
                        "is not a setting",
                        "Action:",
                        "Did you mean 'max-concurrent'?")
                .doesNotContain("\tat ");
    }

    /** An application that switched the starter off in this way knows nothing of those that were added later. */
    @Test
    void startsWithTheFirstAutoConfigurationsExcluded() {
        List<Class<?>> excluded = List.of(
                ConcurrencyLimiterAutoConfiguration.class,
                LimiterAspectAutoConfiguration.class,
                LimiterEndpointAutoConfiguration.class,
                LimiterExecutorsAutoConfiguration.class,
                LimiterMetricsAutoConfiguration.class,
                LimiterRedisAutoConfiguration.class,
                LimiterWebAutoConfiguration.class);
        Class<?>[] others = ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> name.startsWith(getClass().getPackageName()))
                .map(name -> ClassUtils.resolveClassName(name, null))
                .filter(type -> !excluded.contains(type))
                .toArray(Class<?>[]::new);

        assertThat(others).isNotEmpty();
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(others))
                .run(context -> assertThat(context).hasNotFailed());
    }

    private static void start(String... settings) {
        application(settings).run().close();
    }

    private static SpringApplicationBuilder application(String... settings) {
        return new SpringApplicationBuilder(Application.class)
                .web(WebApplicationType.NONE)
                .registerShutdownHook(false)
                .properties(
                        Stream.of(settings).map("concurrency-limiter."::concat).toArray(String[]::new));
    }
}
