package io.github.concurrencylimiter.spring.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.redis.RedisPermits;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterMetricsAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterRedisAutoConfiguration;
import io.lettuce.core.RedisClient;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;

/** What needs no running Redis. The sample application's tests have one. */
class ClusterSetUpTest {

    private static final String REDIS = "concurrency-limiter.redis.";

    /** Keeps a port on which nobody listens. */
    @AutoClose
    private final Socket down = new Socket();

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    ConcurrencyLimiterAutoConfiguration.class,
                    LimiterMetricsAutoConfiguration.class,
                    LimiterRedisAutoConfiguration.class))
            .withPropertyValues(
                    "concurrency-limiter.instances.partner.max-concurrent=5",
                    "concurrency-limiter.instances.partner.scope=cluster",
                    "concurrency-limiter.instances.partner.outage-max-concurrent=1");

    @BeforeEach
    void reservePort() throws IOException {
        down.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void startsWhileRedisIsDownAndKeepsThePasswordOutOfTheLog(CapturedOutput log) {
        runner.withPropertyValues(REDIS + "url=" + url()).run(ClusterSetUpTest::assertOutage);

        assertThat(log).contains("partner").doesNotContain("hunter2");
    }

    @Test
    void clientBeanStandsInForTheUrl() {
        withClient(runner, "redis").run(ClusterSetUpTest::assertOutage);
    }

    @Test
    void severalClientBeansStopTheStart() {
        assertMistake(
                withClient(withClient(runner, "first"), "second"),
                "several beans could say where Redis is: [first, second]");
    }

    @Test
    void noUrlStopsTheStart() {
        assertMistake(runner, "'partner' has scope: cluster, but concurrency-limiter.redis.url is not set");
    }

    @Test
    void missingModuleStopsTheStart() {
        assertMistake(
                runner.withPropertyValues(REDIS + "url=" + url())
                        .withClassLoader(new FilteredClassLoader(RedisPermits.class)),
                "limiter-redis");
    }

    @ParameterizedTest
    @CsvSource({"url, http://:hunter2@127.0.0.1", "lease, 10ms", "timeout, 10s", "key-prefix, a{b}"})
    void badSettingIsNamed(String setting, String value) {
        assertMistake(
                runner.withPropertyValues(REDIS + "url=" + url(), REDIS + setting + "=" + value), REDIS + setting);
    }

    private String url() {
        return "redis://:hunter2@127.0.0.1:" + down.getLocalPort();
    }

    private ApplicationContextRunner withClient(ApplicationContextRunner base, String name) {
        return base.withBean(name, RedisClient.class, () -> RedisClient.create(url()));
    }

    private static void assertOutage(ApplicationContext context) {
        ConcurrencyLimiter partner = context.getBean(LimiterRegistry.class).get("partner");
        MeterRegistry meters = new SimpleMeterRegistry();
        context.getBean(MeterBinder.class).bindTo(meters);

        Permit allowance = partner.acquire();
        assertThat(partner.tryAcquire()).isEmpty();
        allowance.close();

        assertThat(partner.stats().rejected(Rejection.Reason.UNAVAILABLE)).isEqualTo(1);
        assertThat(meters.get("concurrency.limiter.redis.reachable").gauge().value())
                .isZero();
    }

    private static void assertMistake(ApplicationContextRunner mistaken, String message) {
        mistaken.run(context -> {
            assertThat(context).getFailure().hasStackTraceContaining(message);
            assertThat(context).getFailure().rootCause().hasMessageNotContaining("hunter2");
        });
    }
}
