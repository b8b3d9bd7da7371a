package io.github.concurrencylimiter.sample;

import static io.github.concurrencylimiter.sample.SampleClient.await;
import static io.github.concurrencylimiter.sample.SampleClient.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

class ClusterScopeTest {

    @Test
    void twoFlagsMakeTwoInstancesShareOneLimit(@TempDir Path directory) throws Exception {
        int redisPort = freePort();
        Process redis = startRedis(redisPort, directory);
        try (var first = startSample(redisPort);
                var second = startSample(redisPort)) {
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
        } finally {
            redis.destroyForcibly().waitFor();
        }
    }

    private static ConfigurableApplicationContext startSample(int redisPort) {
        return SpringApplication.run(
                SampleApplication.class,
                "--server.port=0",
                "--concurrency-limiter.instances.quotes.scope=cluster",
                "--concurrency-limiter.redis.url=redis://127.0.0.1:" + redisPort);
    }

    private static SampleClient clientOnceConnected(ConfigurableApplicationContext sample) {
        var client = new SampleClient(sample.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
        await().until(() -> client.limiter("quotes").get("redisReachable").asBoolean());
        return client;
    }

    private static Process startRedis(int port, Path directory) throws IOException {
        String program = Programs.require("redis-server").toString();
        return new ProcessBuilder(program, "--bind", "127.0.0.1", "--port", String.valueOf(port), "--save", "")
                .directory(directory.toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
