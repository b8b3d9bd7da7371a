package io.github.concurrencylimiter.spring.web;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

/** Limited methods whose answers are written after they return, on every server. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class LateAnswerContract {

    static final String[] REACTIVE_KINDS = {"flux", "mono", "untyped", "mono-of-flux", "future-of-flux", "nested"};

    Server server;
    Work work;

    abstract Server start(String... settings);

    /** The paths, each of which answers with the {@link Work}. */
    abstract String[] kinds();

    @BeforeAll
    void startServer() {
        server = start(
                "concurrency-limiter.defaults.track-holders=true",
                "concurrency-limiter.instances.late.max-concurrent=1",
                "concurrency-limiter.instances.route.max-concurrent=1",
                "concurrency-limiter.web.routes[0].path=/route/**",
                "concurrency-limiter.web.routes[0].limiter=route");
        work = server.bean(Work.class);
    }

    @AfterAll
    void stopServer() {
        server.close();
    }

    @BeforeEach
    void newWork() {
        work.result = new CompletableFuture<>();
        work.begun.set(0);
    }

    @AfterEach
    void nothingLeaked() {
        work.result.complete("abandoned");
        server.assertNothingLeaked();
    }

    Client begin(String kind) throws IOException {
        Client client = server.open("GET", "/" + kind);
        eventually(() -> assertThat(work.begun).hasValue(1));
        return client;
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void secondRequestIsRefusedUntilTheFirstIsAnswered(String kind) throws IOException {
        long admitted = server.limiter("late").stats().admitted();
        try (Client first = begin(kind)) {
            assertThat(server.get("/plain").status()).isEqualTo(503);
            assertThat(server.get("/" + kind).status()).isEqualTo(503);

            work.result.complete("served");

            Client.Answer answer = first.answer();
            assertThat(answer.status()).isEqualTo(200);
            assertThat(answer.body()).contains("served");
        }
        assertThat(server.limiter("late").stats().admitted()).isEqualTo(admitted + 1);
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void failedAnswerGivesThePermitBack(String kind) throws IOException {
        try (Client client = begin(kind)) {
            server.awaitCounts("late", 1, 0);

            work.result.completeExceptionally(new IllegalStateException("A deliberate failure"));

            assertThat(client.answer().status()).isEqualTo(500);
        }
    }

    @Test
    void entityKeepsItsStatusAndHeaders() throws IOException {
        work.result.complete("served");

        Client.Answer answer = server.get("/created");

        assertThat(answer.status()).isEqualTo(201);
        assertThat(answer.header("ETag")).isEqualTo("\"1\"");
    }

    @Test
    void clientWhoLeavesAStreamGivesThePermitBack() throws IOException {
        try (Client client = server.open("GET", "/endless")) {
            client.readUntil("tick");
            assertThat(server.get("/plain").status()).isEqualTo(503);
        }
    }

    @Test
    void bodyThatBeginsTooLateOrAgainNeedsAPermitOfItsOwn() {
        Flux<String> body =
                Objects.requireNonNull(server.bean(Answers.class).flux().getBody());
        server.awaitCounts("late", 0, 0);

        try (Permit taken = server.limiter("late").acquire()) {
            StepVerifier.create(body).expectError(CallRejectedException.class).verify(Duration.ofSeconds(30));
        }
        StepVerifier.create(body)
                .then(() -> server.awaitCounts("late", 1, 0))
                .then(() -> work.result.complete("served"))
                .expectNext("served")
                .expectComplete()
                .verify(Duration.ofSeconds(30));
    }

    /** What an answer waits for. */
    static class Work {

        final AtomicInteger begun = new AtomicInteger();
        volatile CompletableFuture<String> result = new CompletableFuture<>();

        CompletableFuture<String> begin() {
            begun.incrementAndGet();
            return result.copy();
        }

        /** Deaf to interrupts, as a database's driver may be. */
        String await() {
            return begin().join();
        }

        Mono<String> mono() {
            return Mono.fromFuture(this::begin);
        }
    }

    @RestController
    @Import({Work.class, Inner.class})
    @ConcurrencyLimited("late")
    static class Answers {

        @Autowired
        private Work work;

        @Autowired
        private Inner inner;

        @GetMapping("/plain")
        public String plain() {
            return "served";
        }

        @GetMapping("/flux")
        public ResponseEntity<Flux<String>> flux() {
            return ResponseEntity.ok(work.mono().flux());
        }

        @GetMapping("/mono")
        public ResponseEntity<Mono<String>> mono() {
            return ResponseEntity.ok(work.mono());
        }

        @GetMapping("/untyped")
        public ResponseEntity<?> untyped() {
            return mono();
        }

        @GetMapping("/mono-of-flux")
        public Mono<ResponseEntity<Flux<String>>> monoOfFlux() {
            return Mono.delay(Duration.ofMillis(1)).map(tick -> flux());
        }

        @GetMapping("/future-of-flux")
        public CompletableFuture<ResponseEntity<Flux<String>>> futureOfFlux() {
            return monoOfFlux().toFuture();
        }

        @GetMapping("/nested")
        public ResponseEntity<Mono<String>> nested() {
            return ResponseEntity.ok(Mono.delay(Duration.ofMillis(1)).then(inner.limited()));
        }

        @GetMapping("/created")
        public ResponseEntity<Mono<String>> created() {
            return ResponseEntity.status(201).eTag("1").body(work.mono());
        }

        @GetMapping("/unmodified")
        public ResponseEntity<Mono<String>> unmodified() {
            return ResponseEntity.ok().eTag("1").body(Mono.just("served"));
        }

        @GetMapping("/endless")
        public ResponseEntity<Flux<String>> endless() {
            return ResponseEntity.ok()
                    .contentType(MediaType.TEXT_EVENT_STREAM)
                    .body(Flux.interval(Duration.ofMillis(20))
                            .onBackpressureDrop()
                            .map(tick -> "tick"));
        }
    }

    @ConcurrencyLimited("late")
    static class Inner {

        @Autowired
        private Work work;

        public Mono<String> limited() {
            return work.mono();
        }

        public String blocking() {
            return work.await();
        }
    }
}
