package io.github.concurrencylimiter.spring.endpoint;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.fixtures.Eventually;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import io.github.concurrencylimiter.spring.RunningApplication;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** However a call ends, it is no longer listed as a holder. */
@Tag("slow")
class HolderStormTest {

    private static final int ROUNDS = 150;
    private static final Duration WORK = Duration.ofMillis(2);
    private static final String SETTINGS = """
            concurrency-limiter.instances.methods.max-concurrent=3
            concurrency-limiter.instances.methods.max-concurrent-per-key=2
            concurrency-limiter.instances.methods.queue-size=3
            concurrency-limiter.instances.methods.queue-timeout=4ms
            concurrency-limiter.instances.methods.track-holders=true
            concurrency-limiter.instances.routes.max-concurrent=1
            concurrency-limiter.instances.routes.queue-size=1
            concurrency-limiter.instances.routes.track-holders=true
            concurrency-limiter.web.routes[0].path=/jobs/**
            concurrency-limiter.web.routes[0].limiter=routes
            concurrency-limiter.executors.tasks.max-concurrent=1
            concurrency-limiter.executors.tasks.queue-size=2
            concurrency-limiter.executors.tasks.track-holders=true
            logging.level.org.springframework.web=error
            """;

    @EnableAsync
    @RestController
    static class Work {
        private final LimiterCatalog catalog;
        private final Set<String> seen = ConcurrentHashMap.newKeySet();

        Work(LimiterCatalog catalog) {
            this.catalog = catalog;
        }

        @ConcurrencyLimited(name = "methods")
        public String blocking(boolean fails) {
            LockSupport.parkNanos(WORK.toNanos());
            return end(fails);
        }

        @ConcurrencyLimited(name = "methods", key = "#fails", weight = "2")
        public CompletableFuture<String> future(boolean fails) {
            return later(fails).toFuture();
        }

        @ConcurrencyLimited(name = "methods")
        public Mono<String> mono(boolean fails) {
            return later(fails);
        }

        @ConcurrencyLimited(name = "methods", key = "#fails")
        public Flux<String> flux(boolean fails) {
            return later(fails).repeat(2);
        }

        @Async("tasks")
        public CompletableFuture<String> task(boolean fails) {
            LockSupport.parkNanos(WORK.toNanos());
            return CompletableFuture.completedFuture(end(fails));
        }

        @GetMapping("/jobs/later")
        public Mono<String> request() {
            return later(false);
        }

        /** The limiters and origins that were listed while calls ran. */
        public Set<String> seen() {
            return seen;
        }

        private Mono<String> later(boolean fails) {
            return Mono.delay(WORK).map(tick -> end(fails));
        }

        private String end(boolean fails) {
            catalog.entries()
                    .forEach(entry -> entry.control()
                            .holders()
                            .forEach(holder -> seen.add(entry.name() + " " + holder.origin())));
            if (fails) {
                throw new IllegalStateException("The work failed");
            }
            return "done";
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void noHolderIsLeft(WebApplicationType stack) throws InterruptedException {
        try (var app = new RunningApplication(stack, SETTINGS, Work.class)) {
            storm(app);

            eventually(() -> {
                for (String name : List.of("methods", "routes", "tasks")) {
                    JsonNode report = app.report(name);
                    assertThat(report.get("holders")).as(name).isEmpty();
                    assertThat(report.get("running").asInt()
                                    + report.get("waiting").asInt())
                            .as(name)
                            .isZero();
                    // Not equal: a call that is cancelled just as it is admitted never becomes a holder.
                    assertThat(held(app, name).count())
                            .as(name)
                            .isBetween(1L, report.get("admitted").asLong());
                }
            });
            assertThat(app.bean(Work.class).seen())
                    .contains(
                            "methods Work.blocking",
                            "methods Work.future",
                            "methods Work.mono",
                            "methods Work.flux",
                            "routes /jobs/**",
                            "tasks null");
            assertThat(app.report("methods").get("cancelled").asInt()).isPositive();
            assertThat(app.report("methods").get("rejected").asInt()).isPositive();
        }
    }

    private static Timer held(RunningApplication app, String name) {
        return app.bean(MeterRegistry.class)
                .get("concurrency.limiter.held")
                .tag("name", name)
                .timer();
    }

    private static Future<Permit> holdBriefly(Limiter limiter) {
        CompletableFuture<Permit> admission = limiter.acquireAsync();
        var unused = admission.thenAcceptAsync(
                Permit::close, CompletableFuture.delayedExecutor(WORK.toMillis(), MILLISECONDS));
        return admission;
    }

    private static void storm(RunningApplication app) throws InterruptedException {
        Work work = app.bean(Work.class);
        ExecutorService callers = Executors.newCachedThreadPool();
        ScheduledExecutorService canceller = Executors.newSingleThreadScheduledExecutor();
        List<Function<Boolean, Future<?>>> kinds = List.of(
                fails -> callers.submit(() -> work.blocking(fails)),
                work::future,
                fails -> work.mono(fails).toFuture(),
                fails -> work.flux(fails).collectList().toFuture(),
                fails -> work.flux(fails).next().toFuture(),
                work::task,
                fails -> app.get("/jobs/later"),
                fails -> holdBriefly(app.limiter("methods")));
        // Each kind runs alone first, so that it is certain to have been listed once.
        for (Function<Boolean, Future<?>> kind : kinds) {
            assertThat(kind.apply(false)).succeedsWithin(Eventually.PATIENCE);
            eventually(
                    () -> assertThat(app.limiter("methods").stats().running()).isZero());
        }
        Random random = new Random(1);
        for (int call = 0; call < ROUNDS * kinds.size(); call++) {
            try {
                Future<?> result = kinds.get(random.nextInt(kinds.size())).apply(random.nextInt(4) == 0);
                if (random.nextBoolean()) {
                    var unused = canceller.schedule(() -> result.cancel(true), random.nextInt(4), MILLISECONDS);
                }
            } catch (RejectedExecutionException executorIsFull) {
                // One more way for a call to end.
            }
            LockSupport.parkNanos(random.nextInt(1_000_000));
        }
        for (ExecutorService threads : List.of(canceller, callers)) {
            threads.shutdown();
            assertThat(threads.awaitTermination(30, TimeUnit.SECONDS)).isTrue();
        }
    }
}
