package io.github.concurrencylimiter.spring.registry;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterExecutorsAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterRefreshAutoConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.autoconfigure.ConfigurationPropertiesRebinderAutoConfiguration;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.context.ConfigurableApplicationContext;

/** Edits a real file, and has Spring Cloud's own refresher load it again. */
@ExtendWith(OutputCaptureExtension.class)
class SettingsRefreshTest {

    @ImportAutoConfiguration({
        PropertyPlaceholderAutoConfiguration.class,
        RefreshAutoConfiguration.class,
        ConfigurationPropertiesRebinderAutoConfiguration.class,
        ConcurrencyLimiterAutoConfiguration.class,
        LimiterExecutorsAutoConfiguration.class,
        LimiterRefreshAutoConfiguration.class
    })
    static class Application {}

    @TempDir
    Path folder;

    private ConfigurableApplicationContext context;

    @AfterEach
    void stop() {
        context.close();
    }

    @Test
    void fourSettingsChangeAndGoBackToTheirDefaults(CapturedOutput log) throws IOException {
        start("instances: { a: { max-concurrent: 1 } }");
        LimiterStats atStart = limiter("a").stats();

        refresh("instances: { a: { max-concurrent: 2, queue-size: 3, queue-timeout: 4s, observe-only: true } }");
        assertSettings("a", 2, 3, Duration.ofSeconds(4), true);
        assertThat(log)
                .contains("Limiter 'a' refreshed: max-concurrent=2, queue-timeout=4s, queue-size=3, observe-only=true");

        refresh("instances: { a: { max-concurrent: 1 } }");
        assertSettings("a", 1, atStart.queueSize(), atStart.queueTimeout(), atStart.observeOnly());
        assertThat(log).doesNotContain("WARN", "ERROR");
    }

    @Test
    void defaultsPlaceholdersExecutorsAndOtherSpellingsAreFollowed(CapturedOutput log) throws IOException {
        String settings = """
                pool: %d
                defaults: { max-concurrent: "${concurrency-limiter.pool}" }
                instances: { %s: { queue-size: 1 } }
                executors: { mail: { max-concurrent: "${concurrency-limiter.pool}" } }
                """;
        start(settings.formatted(1, "order-service"));

        refresh(settings.formatted(7, "orderService"));

        assertThat(limiter("order-service").stats().maxConcurrent()).isEqualTo(7);
        assertThat(context.getBean("mail", LimitedExecutor.class).stats().maxConcurrent())
                .isEqualTo(7);
        assertThat(log).doesNotContain("restart");
    }

    @Test
    void shareChangesButTakesARestartToGo(CapturedOutput log) throws IOException {
        start("instances: { a: { max-concurrent: 9, max-concurrent-per-key: 1 } }");

        refresh("instances: { a: { max-concurrent: 9, max-concurrent-per-key: 3 } }");
        assertThat(log).contains("refreshed: max-concurrent-per-key=3").doesNotContain("restart");
        refresh("instances: { a: { max-concurrent: 9 } }");

        assertThat(limiter("a").settings().maxConcurrentPerKey()).hasValue(3);
        assertThat(log).contains("need a restart: concurrency-limiter.instances.a.max-concurrent-per-key");
    }

    @Test
    void changeMadeAtRunTimeOutlastsARefreshOfAnotherSetting() throws IOException {
        start("instances: { a: { max-concurrent: 1 } }");
        limiter("a").setMaxConcurrent(9);

        refresh("instances: { a: { max-concurrent: 1, queue-size: 3 } }");

        assertSettings("a", 9, 3, Duration.ofSeconds(30), false);
    }

    @ParameterizedTest(name = "{1}")
    @CsvSource(delimiter = '|', textBlock = """
            queue-size: 1                     | max-concurent: 5                      | is not a setting
            queue-size: 1                     | max-concurrent: -5                    | must be at least 0
            reserved-for-high: 4              | max-concurrent: 4                     | above the reserves (4 together)
            adaptive: true, min-concurrent: 4 | max-concurrent: 3                     | at least min-concurrent (4)
            adaptive: true                    | max-concurrent: 8, observe-only: true | but adaptive is true
            """)
    void mistakeChangesNothingUntilItIsMended(String before, String after, String why, CapturedOutput log)
            throws IOException {
        String settings = "instances: { a: { max-concurrent: %d }, b: { %s }, c: { max-concurrent: %1$d } }";
        start(settings.formatted(1, "max-concurrent: 8, " + before));

        refresh(settings.formatted(2, after));
        assertThat(context.getBean(LimiterRegistry.class).all())
                .extracting(each -> each.stats().maxConcurrent())
                .containsExactly(1, 8, 1);
        assertThat(log.getAll()).containsSubsequence("ERROR", "changed no limiter", "instances.b", why);

        refresh(settings.formatted(2, "max-concurrent: 8, " + before));
        assertThat(context.getBean(LimiterRegistry.class).all())
                .extracting(each -> each.stats().maxConcurrent())
                .containsExactly(2, 8, 2);
    }

    @Test
    void settingThatNeedsARestartIsNamedWithoutItsValue(CapturedOutput log) throws IOException {
        start("instances: { a: { max-concurrent: 1 }, gone: { max-concurrent: 1 } }");

        refresh("""
                instances: { a: { max-concurrent: 2, max-concurrent-per-key: 1 }, new: { max-concurrent: 1 } }
                web: { routes: [{ path: /a, limiter: a }] }
                redis: { url: "redis://:hunter2@localhost" }
                """);

        assertThat(limiter("a").stats().maxConcurrent()).isEqualTo(2);
        assertThat(log.getAll().replace("concurrency-limiter.", ""))
                .contains(
                        "need a restart: instances.a.max-concurrent-per-key, instances.gone, instances.new, redis.url, web.routes")
                .doesNotContain("hunter2");
    }

    private void assertSettings(String name, int maxConcurrent, int queueSize, Duration timeout, boolean observeOnly) {
        assertThat(limiter(name).stats())
                .extracting(
                        LimiterStats::maxConcurrent,
                        LimiterStats::queueSize,
                        LimiterStats::queueTimeout,
                        LimiterStats::observeOnly)
                .containsExactly(maxConcurrent, queueSize, timeout, observeOnly);
    }

    private void start(String settings) throws IOException {
        context = new SpringApplicationBuilder(Application.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .run("--spring.config.location=" + write(settings).toUri());
    }

    private void refresh(String settings) throws IOException {
        write(settings);
        context.getBean(ContextRefresher.class).refresh();
    }

    private Path write(String settings) throws IOException {
        return Files.writeString(folder.resolve("application.yaml"), "concurrency-limiter:\n" + settings.indent(2));
    }

    private ConcurrencyLimiter limiter(String name) {
        return context.getBean(LimiterRegistry.class).get(name);
    }
}
