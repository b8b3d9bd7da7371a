package io.github.concurrencylimiter.spring.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import reactor.core.publisher.Mono;

/** Refusals in an application that has catch-all exception handlers and CORS, on every server. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class RefusalContract {

    static final String PAGE = "https://page.example";
    private static final String FROM_PAGE = "Origin: " + PAGE;
    private static final String ALLOW_ORIGIN = "Access-Control-Allow-Origin";

    private Server server;

    /** Starts a server with the {@link Controllers}, on which {@link #PAGE} may read {@code /full/mapped/**}. */
    abstract Server start(String... settings);

    @BeforeAll
    void startServer() {
        server = start(
                "concurrency-limiter.web.retry-after=3s",
                "concurrency-limiter.instances.closed.max-concurrent=0",
                "concurrency-limiter.instances.full.max-concurrent=0",
                "concurrency-limiter.web.routes[0].path=/full/**",
                "concurrency-limiter.web.routes[0].limiter=full");
    }

    @AfterAll
    void stopServer() {
        server.close();
    }

    @AfterEach
    void nothingLeaked() {
        server.assertNothingLeaked();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/advised/method",
                "/advised/registry",
                "/advised/future",
                "/advised/mono",
                "/advised/wrapped",
                "/own/method",
                "/own/registry",
                "/own/future",
                "/own/mono",
                "/own/wrapped",
                "/rethrowing/method"
            })
    void rejectionGetsPastACatchAll(String path) throws IOException {
        EdgeContract.assertBusy(server.get(path));
    }

    @ParameterizedTest
    @CsvSource({
        "/advised/broken, advice's catch-all",
        "/own/broken, own catch-all",
        "/advised/named-wrapper, sold out",
        "/own/named-wrapper, sold out",
        "/named-later/method, later advice",
        "/named-later/wrapped, later advice",
        "/named-in-list/method, list"
    })
    void everyOtherHandlerStillAnswers(String path, String handler) throws IOException {
        assertThat(server.get(path).body()).contains(handler);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/full/mapped/method", "/full/annotated/method", "/annotated/method"})
    void refusalHasTheCorsHeadersOfItsRequest(String path) throws IOException {
        Client.Answer answer = server.get(path, FROM_PAGE);

        EdgeContract.assertBusy(answer);
        assertThat(answer.headers().get(ALLOW_ORIGIN)).containsExactly(PAGE);
        assertThat(answer.headers().get("Access-Control-Expose-Headers")).containsExactly("Retry-After");
    }

    @ParameterizedTest
    @CsvSource({
        "GET, /full/mapped/method, https://stranger.example",
        "GET, /full/annotated/method, https://stranger.example",
        "GET, /full/annotated/method, https://[",
        "GET, /full/ok, https://page.example",
        "GET, /full/no/such/page, https://page.example",
        "DELETE, /full/annotated/method, https://page.example"
    })
    void refusalHasNoCorsHeadersThatItsRequestWouldLack(String method, String path, String origin) throws IOException {
        Client.Answer answer = server.send(method, path, "Origin: " + origin);

        EdgeContract.assertBusy(answer);
        assertThat(answer.header(ALLOW_ORIGIN)).isNull();
    }

    @Test
    void preflightIsNeverLimitedButAnyOtherOptionsRequestIs() throws IOException {
        Client.Answer preflight =
                server.send("OPTIONS", "/full/mapped/method", FROM_PAGE, "Access-Control-Request-Method: GET");

        assertThat(preflight.status()).isEqualTo(200);
        assertThat(preflight.header(ALLOW_ORIGIN)).isEqualTo(PAGE);
        EdgeContract.assertBusy(server.send("OPTIONS", "/full/mapped/method", FROM_PAGE));
        EdgeContract.assertBusy(server.get("/full/mapped/method", FROM_PAGE, "Access-Control-Request-Method: GET"));
    }

    @Import({
        Advised.class,
        WithOwnCatchAll.class,
        Rethrowing.class,
        NamedLater.class,
        NamedInList.class,
        Annotated.class,
        CatchAll.class,
        LaterAdvice.class
    })
    static class Controllers {}

    abstract static class Orders {

        @Autowired
        private LimiterRegistry registry;

        @GetMapping("/method")
        @ConcurrencyLimited("closed")
        public String method() {
            return "served";
        }

        @GetMapping("/registry")
        public String registry() {
            return registry.get("closed").call(() -> "served");
        }

        @GetMapping("/future")
        public CompletableFuture<String> future() {
            return CompletableFuture.supplyAsync(this::registry);
        }

        @GetMapping("/mono")
        public Mono<String> mono() {
            return Mono.fromSupplier(this::registry);
        }

        @GetMapping("/wrapped")
        public Mono<String> wrapped() {
            return mono().onErrorMap(IllegalStateException::new);
        }

        @GetMapping("/named-wrapper")
        public Mono<String> namedWrapper() {
            return mono().onErrorMap(SoldOut::new);
        }

        @GetMapping("/broken")
        public String broken() {
            throw new IllegalStateException("A deliberate failure");
        }
    }

    static ResponseEntity<String> answer(String handler) {
        return ResponseEntity.internalServerError().body(handler);
    }

    @RestController
    @RequestMapping({"/advised", "/full/mapped"})
    static class Advised extends Orders {}

    @RestController
    @RequestMapping("/own")
    static class WithOwnCatchAll extends Orders {
        @ExceptionHandler
        public ResponseEntity<String> any(RuntimeException failure) {
            return answer("own catch-all");
        }
    }

    @RestController
    @RequestMapping("/rethrowing")
    static class Rethrowing extends Orders {
        @ExceptionHandler
        public void rejected(CallRejectedException rejected) {
            throw rejected;
        }
    }

    @RestController
    @RequestMapping("/named-later")
    static class NamedLater extends WithOwnCatchAll {}

    @RestController
    @RequestMapping("/named-in-list")
    static class NamedInList extends Orders {
        @ExceptionHandler({Exception.class, CallRejectedException.class})
        public ResponseEntity<String> any() {
            return answer("list");
        }
    }

    @RestController
    @RequestMapping({"/annotated", "/full/annotated"})
    @CrossOrigin(origins = PAGE, exposedHeaders = "Retry-After")
    static class Annotated extends Orders {}

    @RestControllerAdvice
    @Order(1)
    static class CatchAll {
        @ExceptionHandler({Throwable.class, IllegalArgumentException.class})
        ResponseEntity<String> any() {
            return answer("advice's catch-all");
        }

        @ExceptionHandler
        ResponseEntity<String> soldOut(SoldOut failure) {
            return answer("sold out");
        }
    }

    @RestControllerAdvice(assignableTypes = NamedLater.class)
    @Order(2)
    static class LaterAdvice {
        @ExceptionHandler
        ResponseEntity<String> rejected(RejectedExecutionException rejected) {
            return answer("later advice");
        }
    }

    static final class SoldOut extends RuntimeException {
        private static final long serialVersionUID = 1L;

        SoldOut(Throwable cause) {
            super(cause);
        }
    }
}
