package io.github.concurrencylimiter.spring.method;

import static io.github.concurrencylimiter.spring.method.Apps.assertNothingLeaked;
import static io.github.concurrencylimiter.spring.method.Apps.awaitStats;
import static io.github.concurrencylimiter.spring.method.Apps.get;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.spring.RunningApplication;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

class PerMethodStatusTest {

    @RestController
    static class Endpoints {
        static volatile CompletableFuture<String> work = new CompletableFuture<>();

        @GetMapping("/slow")
        public CompletableFuture<String> slow() {
            return work;
        }

        @GetMapping("/quick")
        public String quick() {
            return "quick";
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void endpointAtItsShareAnswers503AndLeavesTheOthersAlone(WebApplicationType stack) throws Exception {
        Endpoints.work = new CompletableFuture<>();
        try (RunningApplication shop = new RunningApplication(stack, """
                concurrency-limiter.instances.endpoints.max-concurrent=4
                concurrency-limiter.instances.endpoints.max-concurrent-per-key=1
                concurrency-limiter.pointcuts[0].expression=@within(org.springframework.web.bind.annotation.RestController)
                concurrency-limiter.pointcuts[0].limiter=endpoints
                concurrency-limiter.pointcuts[0].per-method=true
                """, Endpoints.class)) {
            Future<HttpResponse<String>> first = shop.get("/slow");
            awaitStats(
                    shop.limiter("endpoints"),
                    stats -> assertThat(stats.running()).isOne());

            assertThat(get(shop.get("/slow")).statusCode()).isEqualTo(503);
            assertThat(get(shop.get("/quick")).body()).isEqualTo("quick");

            Endpoints.work.complete("slow");
            assertThat(get(first).body()).isEqualTo("slow");
            assertNothingLeaked(shop.limiter("endpoints"));
        }
    }
}
