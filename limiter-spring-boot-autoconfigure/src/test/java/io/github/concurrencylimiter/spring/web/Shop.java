package io.github.concurrencylimiter.spring.web;

import static org.awaitility.Awaitility.await;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.Async;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A controller that works on Spring MVC and on WebFlux. */
@RestController
class Shop {

    private static final ConcurrencyLimiter CLOSED =
            ConcurrencyLimiter.builder("secret-name").maxConcurrent(0).build();

    final Queue<CompletableFuture<String>> held = new ConcurrentLinkedQueue<>();
    private final Mailer mailer;

    Shop(Mailer mailer) {
        this.mailer = mailer;
    }

    static String rejectedCall() {
        return CLOSED.call(() -> "served");
    }

    @RequestMapping({"/ok", "/*/ok", "/search/**", "/exact", "/exact/", "/orders", "/info/reports"})
    String ok() {
        return "served";
    }

    @GetMapping("/*/hold")
    CompletableFuture<String> hold() {
        CompletableFuture<String> answer = new CompletableFuture<>();
        held.add(answer);
        return answer;
    }

    void answerOneHeld() {
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(5))
                .until(() -> !held.isEmpty());
        held.remove().complete("served");
    }

    @GetMapping(path = "/*/ticks", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> ticks() {
        return Flux.interval(Duration.ZERO, Duration.ofMillis(20))
                .onBackpressureDrop()
                .map(tick -> "tick");
    }

    @GetMapping("/*/broken")
    String broken() {
        throw new IllegalStateException("A deliberate failure");
    }

    @GetMapping("/rejected/directly")
    String directly() {
        return rejectedCall();
    }

    @GetMapping("/rejected/in-future")
    CompletableFuture<String> inFuture() {
        return CompletableFuture.supplyAsync(Shop::rejectedCall);
    }

    @GetMapping("/rejected/by-join")
    String byJoin() {
        return inFuture().join();
    }

    @GetMapping("/rejected/by-get")
    String byGet() throws InterruptedException, ExecutionException {
        return inFuture().get();
    }

    @GetMapping("/rejected/by-async")
    CompletableFuture<String> byAsync() {
        return mailer.send();
    }

    @GetMapping("/rejected/in-mono")
    Mono<String> inMono() {
        return Mono.fromSupplier(Shop::rejectedCall);
    }

    @GetMapping(path = "/rejected/in-stream", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> inStream() {
        return inMono().flux();
    }

    @GetMapping("/rejected/in-download")
    ResponseEntity<Mono<String>> inDownload() {
        return ResponseEntity.ok()
                .header(HttpHeaders.CONTENT_DISPOSITION, "attachment")
                .header(HttpHeaders.CACHE_CONTROL, "max-age=3600")
                .contentType(MediaType.TEXT_PLAIN)
                .body(inMono());
    }

    @GetMapping("/rejected/for-key")
    String forKey() {
        ConcurrencyLimiter shared = ConcurrencyLimiter.builder("secret-name")
                .maxConcurrent(5)
                .maxConcurrentPerKey(1)
                .build();
        try (Permit first = shared.forKey("secret-tenant").acquire()) {
            return shared.forKey("secret-tenant").call(() -> "served");
        }
    }

    @GetMapping("/rejected/with-status")
    String withStatus() {
        throw new ResponseStatusException(HttpStatus.CONFLICT, "Taken", rejection("secret-name"));
    }

    @GetMapping("/rejected/with-annotation")
    String withAnnotation() {
        throw new SoldOut(rejection("secret-name"));
    }

    @GetMapping("/rejected/for-handler")
    String forHandler() {
        throw rejection("for-handler");
    }

    @GetMapping("/rejected/for-bean")
    String forBean() {
        throw rejection("for-bean");
    }

    @ExceptionHandler
    ResponseEntity<String> handle(CallRejectedException rejected) {
        if (!isFor("for-handler", rejected)) {
            throw rejected;
        }
        return ResponseEntity.accepted().body("later");
    }

    static boolean isFor(String limiter, Throwable failure) {
        return failure instanceof CallRejectedException rejected
                && rejected.rejection().limiterName().equals(limiter);
    }

    private static CallRejectedException rejection(String limiter) {
        return new CallRejectedException(Rejection.of(limiter, Rejection.Reason.FULL));
    }

    @ResponseStatus(HttpStatus.CONFLICT)
    static final class SoldOut extends RuntimeException {
        private static final long serialVersionUID = 1L;

        SoldOut(Throwable cause) {
            super(cause);
        }
    }

    static class Mailer {
        @Async("none")
        public CompletableFuture<String> send() {
            return CompletableFuture.completedFuture("served");
        }
    }
}
