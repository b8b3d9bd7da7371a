package io.github.concurrencylimiter.spring.web;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.ResponseEntity;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Flux;

class TomcatLateAnswerTest extends LateAnswerContract {

    @Override
    Server start(String... settings) {
        return Server.tomcat(ServletAnswers.class, settings);
    }

    /** Spring MVC does not look for a publisher in an entity of unknown type, or in one that comes later. */
    @Override
    String[] kinds() {
        return StringUtils.tokenizeToStringArray(
                "flux mono nested callable task deferred emitter streaming entity-of-streaming future-of-streaming object"
                        + " resource nested-callable",
                " ");
    }

    @ParameterizedTest
    @CsvSource({"hasty-task, late", "route/hasty-task, route"})
    void taskThatRunsOnAfterItsTimeoutKeepsThePermit(String kind, String limiter) throws IOException {
        try (Client client = begin(kind)) {
            assertThat(client.answer().status()).isEqualTo(503);
        }
        assertThat(server.get("/ok").status()).isEqualTo(200);

        assertThat(server.limiter(limiter).stats().running()).isOne();
    }

    @Test
    void answerThatNeverComesGivesThePermitBackAtItsTimeout() throws IOException {
        assertThat(server.get("/never").status()).isEqualTo(504);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/endless-emitter", "/endless-download"})
    void clientWhoLeavesAServletStreamGivesThePermitBack(String path) throws IOException {
        try (Client client = server.open("GET", path)) {
            client.readUntil("tick");
            assertThat(server.get("/plain").status()).isEqualTo(503);
        }
    }

    @Test
    void bodyThatRunsOnAfterItsClientLeftKeepsThePermit() throws IOException {
        try (Client client = server.open("GET", "/download-and-tidy")) {
            client.readUntil("tick");
        }
        eventually(() -> assertThat(work.begun).hasValue(1));

        assertThat(server.get("/plain").status()).isEqualTo(503);
    }

    @Test
    void callOutsideARequestKeepsNoPermit() {
        server.bean(ServletAnswers.class).never();

        assertThat(server.limiter("late").stats().running()).isZero();
    }

    @RestController
    @Import({Answers.class, Routed.class})
    @ConcurrencyLimited("late")
    static class ServletAnswers {

        @Autowired
        private Work work;

        @Autowired
        private Inner inner;

        @GetMapping("/callable")
        public Callable<String> callable() {
            return work::await;
        }

        @GetMapping("/nested-callable")
        public Callable<String> nestedCallable() {
            return inner::blocking;
        }

        @GetMapping("/task")
        public WebAsyncTask<String> task() {
            return new WebAsyncTask<>(work::await);
        }

        @GetMapping("/hasty-task")
        public WebAsyncTask<String> hastyTask() {
            return new WebAsyncTask<>(500, work::await);
        }

        @GetMapping("/deferred")
        public DeferredResult<String> deferred() {
            DeferredResult<String> answer = new DeferredResult<>();
            work.mono().subscribe(answer::setResult, answer::setErrorResult);
            return answer;
        }

        @GetMapping("/never")
        public DeferredResult<Object> never() {
            return new DeferredResult<>(1L, ResponseEntity.status(504).build());
        }

        @GetMapping("/emitter")
        public SseEmitter emitter() {
            return emitterOf(work.mono().flux());
        }

        @GetMapping("/endless-emitter")
        public SseEmitter endlessEmitter() {
            return emitterOf(Flux.interval(Duration.ofMillis(20)).map(tick -> "tick"));
        }

        @GetMapping("/streaming")
        public StreamingResponseBody streaming() {
            return body -> body.write(work.await().getBytes(UTF_8));
        }

        @GetMapping("/entity-of-streaming")
        public ResponseEntity<StreamingResponseBody> entityOfStreaming() {
            return ResponseEntity.ok(streaming());
        }

        @GetMapping("/future-of-streaming")
        public CompletableFuture<ResponseEntity<StreamingResponseBody>> futureOfStreaming() {
            return CompletableFuture.supplyAsync(this::entityOfStreaming);
        }

        @GetMapping("/object")
        public Object object() {
            return deferred();
        }

        @GetMapping("/resource")
        public ResponseEntity<InputStreamResource> resource() {
            return ResponseEntity.ok(new InputStreamResource(
                    () -> new ByteArrayInputStream(work.await().getBytes(UTF_8))));
        }

        @GetMapping("/endless-download")
        public StreamingResponseBody endlessDownload() {
            return body -> {
                while (true) {
                    body.write("tick".repeat(16_000).getBytes(UTF_8));
                }
            };
        }

        @GetMapping("/download-and-tidy")
        public StreamingResponseBody downloadAndTidy() {
            return body -> {
                try {
                    endlessDownload().writeTo(body);
                } finally {
                    work.await();
                }
            };
        }

        private static SseEmitter emitterOf(Flux<String> events) {
            SseEmitter emitter = new SseEmitter();
            events.handle((event, sink) -> {
                        try {
                            emitter.send(event);
                        } catch (IOException gone) {
                            sink.complete();
                        }
                    })
                    .subscribe(null, emitter::completeWithError, emitter::complete);
            return emitter;
        }
    }

    @RestController
    record Routed(Work work) {

        @GetMapping("/route/hasty-task")
        WebAsyncTask<String> hastyTask() {
            return new WebAsyncTask<>(500, work::await);
        }
    }
}
