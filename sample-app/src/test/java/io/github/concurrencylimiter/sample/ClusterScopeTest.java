package io.github.concurrencylimiter.sample;

import static io.github.concurrencylimiter.sample.SampleClient.await;
import static io.github.concurrencylimiter.sample.SampleClient.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

@Tag("stress")
class ClusterScopeTest {

    @Test
    void twoFlagsMakeTwoInstancesShareOneLimit(@TempDir Path directory) throws Exception {
        try (var redis = new RedisServer(directory).start();
                var first = startSample(redis);
                var second = startSample(redis)) {
            SampleClient client = clientOnceConnected(second);
            clientOnceConnected(first);
            ConcurrencyLimiter firstLimiter =
                    first.getBean(LimiterRegistry.class).get("quotes");
            List<Permit> permits =
                    Stream.generate(firstLimiter::acquire).limit(8).toList();

            assertThat(second.getBean(LimiterRegistry.class).get("quotes").tryAcquire())
                    .isEmpty();
            var answer = client.getAsync("/quotes");
            await().until(() -> client.limiter("quotes").get("waiting").asInt() == 1);
            permits.forEach(Permit::close);

            assertThat(json(answer.join()).get("source").asString()).isEqualTo("live");
            assertThat(client.limiter("quotes").get("running").asInt()).isZero();
            assertThat(firstLimiter.stats().running()).isZero();
        }
    }

    private static ConfigurableApplicationContext startSample(RedisServer redis) {
        return SpringApplication.run(
                SampleApplication.class,
                "--server.port=0",
                "--concurrency-limiter.instances.quotes.scope=cluster",
                "--concurrency-limiter.redis.url=" + redis.url());
    }

    private static SampleClient clientOnceConnected(ConfigurableApplicationContext sample) {
        var client = new SampleClient(sample.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
        await().until(() -> client.limiter("quotes").get("redisReachable").asBoolean());
        return client;
    }
}
