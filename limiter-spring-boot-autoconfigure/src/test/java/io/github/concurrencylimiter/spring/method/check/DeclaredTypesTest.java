package io.github.concurrencylimiter.spring.method.check;

import static io.github.concurrencylimiter.spring.method.Apps.assertMistake;
import static io.github.concurrencylimiter.spring.method.Apps.warningsOf;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What the declared types of a method and its fallback give away. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable", "NonApiType"})
class DeclaredTypesTest {

    static class OtherElements {
        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public void place(List<String> items) {}

        void later(List<Integer> items) {}
    }

    static class UnknownResult {
        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public Optional<String> place() {
            return Optional.empty();
        }

        Optional<?> later() {
            return Optional.of(1);
        }
    }

    static class UnknownDeepInside {
        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public Mono<List<String>> place() {
            return Mono.empty();
        }

        Mono<List<?>> later() {
            return Mono.empty();
        }
    }

    static Stream<Arguments> fallbacks() {
        return Stream.of(
                arguments(OtherElements.class, "later(List), which takes List<Integer> and is given List<String>"),
                arguments(UnknownResult.class, "later(), which returns Optional<?>, not Optional<String>"),
                arguments(UnknownDeepInside.class, "Make it return Mono<List<String>>."));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("fallbacks")
    void fallbackWhoseTypeArgumentsDoNotFitStopsEvenALenientStart(Class<?> bean, String message) {
        assertMistake(with(bean).withPropertyValues("concurrency-limiter.strict=false"))
                .contains(bean.getSimpleName() + ".place(", message);
    }

    static class Lazily {
        @ConcurrencyLimited("one")
        public Stream<String> stream() {
            return Stream.empty();
        }

        @ConcurrencyLimited("one")
        public Callable<String> callable() {
            return () -> "late";
        }

        @ConcurrencyLimited("one")
        public DeferredResult<String> deferred() {
            return new DeferredResult<>();
        }

        @ConcurrencyLimited("one")
        public SseEmitter events() {
            return new SseEmitter();
        }

        @ConcurrencyLimited("one")
        public StreamingResponseBody body() {
            return out -> {};
        }

        @ConcurrencyLimited("one")
        public ResponseEntity<StreamingResponseBody> wrappedBody() {
            return ResponseEntity.ok(out -> {});
        }

        @ConcurrencyLimited("one")
        public ResponseEntity<Flux<String>> wrappedFlux() {
            return ResponseEntity.ok(Flux.empty());
        }

        @ConcurrencyLimited("one")
        public Future<String> plainFuture() {
            return new CompletableFuture<>();
        }

        @ConcurrencyLimited("one")
        public FutureTask<String> task() {
            return new FutureTask<>(() -> "late");
        }
    }

    @Test
    void lazyResultStopsTheStartOrIsLoggedIfThatIsLenient() {
        assertThat(warningsOf(with(Lazily.class)))
                .hasSize(3)
                .allMatch(warning -> warning.contains("concurrency-limiter.web.routes"))
                .anyMatch(warning -> warning.contains("Lazily.callable() returns Callable"));
        assertMistake(with(Lazily.class))
                .contains("Lazily.callable() returns Callable", "Lazily.stream()", "Lazily.task()")
                .doesNotContain("plainFuture");
    }

    abstract static class Store<E> {
        @ConcurrencyLimited(name = "one", fallbackMethod = "unsaved")
        public List<E> save(List<E> items) {
            return items;
        }

        ArrayList<E> unsaved(List<E> items) {
            return new ArrayList<>();
        }
    }

    @EnableAsync(proxyTargetClass = true)
    @SuppressWarnings("rawtypes")
    static class Innocent extends Store<String> {
        @ConcurrencyLimited(name = "one", fallbackMethod = "wildcards")
        public Map<String, ? extends Number> byWildcards(List<String> a, List<String> b, List<? super Integer> c) {
            return Map.of();
        }

        Map<String, Integer> wildcards(List<? extends CharSequence> a, List<? super String> b, List<?> c) {
            return Map.of();
        }

        @ConcurrencyLimited(name = "one", fallbackMethod = "variables")
        public List<Integer> byVariables(List<String> items) {
            return List.of();
        }

        <T, N extends Number> ArrayList<N> variables(List<T> items) {
            return new ArrayList<>();
        }

        @ConcurrencyLimited(name = "one", fallbackMethod = "raw")
        public Optional<String> byRawTypes(List<String> items) {
            return Optional.empty();
        }

        Optional raw(List items) {
            return Optional.empty();
        }

        @ConcurrencyLimited(name = "one", fallbackMethod = "text")
        public ResponseEntity<?> anyBody() {
            return text();
        }

        ResponseEntity<String> text() {
            return ResponseEntity.ok("text");
        }

        @ConcurrencyLimited("one")
        public Mono<ResponseEntity<List<String>>> held() {
            return Mono.empty();
        }

        @Async
        @ConcurrencyLimited("one")
        public Future<String> awaited() {
            return CompletableFuture.completedFuture("done");
        }
    }

    @Test
    void whatJavaAllowsAndWhatHoldsItsPermitIsNotWarnedOf() {
        assertThat(warningsOf(with(Innocent.class))).isEmpty();
    }
}
