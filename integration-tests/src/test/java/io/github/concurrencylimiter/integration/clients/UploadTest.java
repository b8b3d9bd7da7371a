package io.github.concurrencylimiter.integration.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.fixtures.ChildJvm;
import io.github.concurrencylimiter.integration.Application;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.core.io.FileSystemResource;
import org.springframework.core.io.Resource;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.JettyClientHttpRequestFactory;
import org.springframework.http.client.ReactorClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.service.annotation.PostExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** Uploads of 200 MB from a JVM with a heap of 96 MB. */
@Tag("slow")
@SuppressWarnings("removal") // RestTemplate.
class UploadTest {

    private static final long SIZE = 200L << 20;

    interface Uploads {
        @PostExchange
        String upload(@RequestBody Resource file);
    }

    @Test
    void uploadStreamsThroughEachBlockingClient(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("upload");
        try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
            sparse.setLength(SIZE);
        }
        try (Stock stock = new Stock()) {
            ChildJvm.run(
                    directory,
                    Duration.ofMinutes(5),
                    "-Xmx96m",
                    "-XX:+ExitOnOutOfMemoryError",
                    "-XX:TieredStopAtLevel=1",
                    Uploader.class.getName(),
                    stock.url(),
                    file.toString());

            assertThat(stock.requests).hasSize(13);
        }
    }

    static final class Uploader {

        public static void main(String[] arguments) {
            // Jetty's threads would keep the JVM alive.
            Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
                thread.getThreadGroup().uncaughtException(thread, failure);
                System.exit(1);
            });
            try (Application application = Application.start("""
                    concurrency-limiter.instances.stock.max-concurrent=1
                    concurrency-limiter.clients[0].url=%s/limited
                    concurrency-limiter.clients[0].limiter=stock
                    """.formatted(arguments[0]))) {
                uploadAll(application, arguments[0], new FileSystemResource(arguments[1]));
            }
            System.exit(0);
        }

        private static void uploadAll(Application application, String server, Resource file) {
            String limited = server + "/limited";
            List<ClientHttpRequestFactory> factories = List.of(
                    new HttpComponentsClientHttpRequestFactory(),
                    new JdkClientHttpRequestFactory(),
                    new JettyClientHttpRequestFactory(),
                    new ReactorClientHttpRequestFactory(),
                    new SimpleClientHttpRequestFactory());
            for (ClientHttpRequestFactory factory : factories) {
                RestClient client = application
                        .bean(RestClient.Builder.class)
                        .requestFactory(factory)
                        .build();
                assertWhole(client.post().uri(limited).body(file).retrieve().body(String.class));
                var template = template(application);
                template.setRequestFactory(factory);
                assertWhole(template.postForObject(limited, file, String.class));
            }
            RestClient client =
                    application.bean(RestClient.Builder.class).baseUrl(limited).build();
            assertWhole(HttpServiceProxyFactory.builderFor(RestClientAdapter.create(client))
                    .build()
                    .createClient(Uploads.class)
                    .upload(file));
            assertWhole(
                    client.post().uri(server + "/free").body(file).retrieve().body(String.class));
            assertWhole(template(application).postForObject(server + "/free", file, String.class));

            assertThat(application.limiter("stock").stats().admitted()).isEqualTo(11);
            assertThat(application.limiter("stock").stats().running()).isZero();
        }

        private static org.springframework.web.client.RestTemplate template(Application application) {
            return ReflectionTestUtils.invokeMethod(application.context().getBean("restTemplateBuilder"), "build");
        }

        private static void assertWhole(String answer) {
            assertThat(answer).isEqualTo("read " + SIZE);
        }
    }
}
