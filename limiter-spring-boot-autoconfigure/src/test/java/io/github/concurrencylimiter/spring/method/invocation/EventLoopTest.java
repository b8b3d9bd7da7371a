package io.github.concurrencylimiter.spring.method.invocation;

import static io.github.concurrencylimiter.spring.method.Apps.awaitWaiting;
import static io.github.concurrencylimiter.spring.method.Apps.get;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.http.server.reactive.ReactorHttpHandlerAdapter;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.config.EnableWebFlux;
import org.springframework.web.server.adapter.WebHttpHandlerBuilder;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.resources.LoopResources;

/** A WebFlux server with one event-loop thread, on which Flight Recorder notes every park, sleep and wait. */
class EventLoopTest {

    private static final String LOOP = "only-loop";
    private static final int REQUESTS = 1_000;

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @EnableWebFlux
    @RestController
    static class Shop {
        @GetMapping("/reactive")
        @ConcurrencyLimited("queued")
        public Mono<String> reactive() {
            return Mono.just("served");
        }

        @GetMapping("/future")
        @ConcurrencyLimited("queued")
        public CompletableFuture<String> future() {
            return completedFuture("served");
        }

        @GetMapping("/blocking")
        @ConcurrencyLimited(name = "queued", fallbackMethod = "free")
        public String blocking() {
            return "served";
        }

        @GetMapping("/free")
        public String free() {
            return "free";
        }
    }

    @Test
    void thousandRequestsWaitWhileAnotherRouteAnswers(@TempDir Path folder) {
        run(with(Shop.class), context -> {
            ConcurrencyLimiter queued = limiter(context, "queued");
            LoopResources loop = LoopResources.create(LOOP, 1, true);
            DisposableServer server = HttpServer.create()
                    .host("127.0.0.1")
                    .runOn(loop)
                    .handle(new ReactorHttpHandlerAdapter(
                            WebHttpHandlerBuilder.applicationContext(context).build()))
                    .bindNow();
            try {
                assertThat(blockingOnTheLoop(folder, () -> {
                            Permit taken = queued.acquire();
                            List<Future<String>> answers = IntStream.range(0, REQUESTS)
                                    .mapToObj(n -> send(server, n % 2 == 0 ? "/reactive" : "/future"))
                                    .toList();
                            awaitWaiting(queued, REQUESTS);
                            assertThat(get(send(server, "/free"))).isEqualTo("free");
                            taken.close();
                            for (Future<String> answer : answers) {
                                assertThat(get(answer)).isEqualTo("served");
                            }
                        }))
                        .isEmpty();

                assertThat(blockingOnTheLoop(folder, () -> {
                            queued.setQueueTimeout(Duration.ofMillis(50));
                            try (Permit taken = queued.acquire()) {
                                get(send(server, "/blocking"));
                            }
                        }))
                        .as("a blocking method's wait, which the check has to find")
                        .isNotEmpty();
            } finally {
                server.disposeNow();
                loop.dispose();
            }
        });
    }

    private Future<String> send(DisposableServer server, String path) {
        URI uri = URI.create("http://127.0.0.1:" + server.port() + path);
        return client.sendAsync(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString())
                .thenApply(HttpResponse::body);
    }

    private static List<RecordedEvent> blockingOnTheLoop(Path folder, Limiter.VoidTask<Exception> load)
            throws Exception {
        Path file = folder.resolve("loop.jfr");
        try (Recording recording = new Recording()) {
            for (String event : List.of("jdk.ThreadPark", "jdk.ThreadSleep", "jdk.JavaMonitorWait")) {
                recording.enable(event).withoutThreshold().withStackTrace();
            }
            recording.start();
            load.run();
            recording.dump(file);
        }
        return RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.getThread() != null
                        && String.valueOf(event.getThread().getJavaName()).startsWith(LOOP))
                .filter(event -> !isTakingALock(event))
                .toList();
    }

    /** Like a contended {@code synchronized}, this waits for a few instructions and never for a permit. */
    private static boolean isTakingALock(RecordedEvent event) {
        return event.getStackTrace().getFrames().stream()
                .limit(8)
                .anyMatch(frame -> frame.getMethod().getType().getName().endsWith(".ReentrantLock"));
    }
}
