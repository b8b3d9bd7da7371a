package consumer.webflux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterRedisAutoConfiguration;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** A cluster limiter finds the application's Redis on this Boot. A socket that hangs up stands in for that Redis. */
class ApplicationsRedisTest {

    @AutoClose
    private final ServerSocket redis = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());

    @AutoClose
    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    private final Map<String, Object> settings = new HashMap<>(Map.of(
            "concurrency-limiter.instances.partner.max-concurrent",
            5,
            "concurrency-limiter.instances.partner.scope",
            "cluster"));

    ApplicationsRedisTest() throws IOException {}

    @Test
    void bySettings() {
        settings.put("spring.data.redis.host", "127.0.0.1");
        settings.put("spring.data.redis.port", redis.getLocalPort());
        settings.put("spring.data.redis.password", "from-settings");

        assertGreetingHas("from-settings");
    }

    private void assertGreetingHas(String password) {
        // Not on the common pool, which may have a single thread, and which Lettuce needs for its greeting.
        CompletableFuture<String> greeting =
                CompletableFuture.supplyAsync(this::readGreeting, task -> new Thread(task).start());
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", settings));
        // Its variables are for the application of the other tests.
        context.getEnvironment().getPropertySources().remove("systemEnvironment");
        context.register(ConcurrencyLimiterAutoConfiguration.class, LimiterRedisAutoConfiguration.class);
        context.refresh();

        assertThat(greeting).succeedsWithin(Duration.ofSeconds(30)).asString().contains(password);
    }

    private String readGreeting() {
        try (Socket client = redis.accept()) {
            byte[] bytes = new byte[1_000];
            return new String(bytes, 0, client.getInputStream().read(bytes), UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
