package io.github.concurrencylimiter.spring.metrics;

import static io.github.concurrencylimiter.fixtures.Eventually.PATIENCE;
import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import io.github.concurrencylimiter.spring.RunningApplication;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.WebApplicationType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

class ObservationEventsTest {

    private static final String SETTINGS = """
            concurrency-limiter.instances.orders.max-concurrent=1
            concurrency-limiter.instances.orders.queue-size=1
            concurrency-limiter.instances.site.max-concurrent=1
            concurrency-limiter.instances.site.queue-size=1
            concurrency-limiter.web.routes[0].path=/page
            concurrency-limiter.web.routes[0].limiter=site
            concurrency-limiter.executors.mail.max-concurrent=1
            concurrency-limiter.executors.mail.queue-size=1
            """;

    /** Takes down events as a tracer does, each as "observation: name: text". */
    static class Tracer implements ObservationHandler<Observation.Context> {
        final List<String> events = new CopyOnWriteArrayList<>();

        @Override
        public void onEvent(Observation.Event event, Observation.Context context) {
            events.add(context.getName() + ": " + event.getName() + ": "
                    + event.getContextualName().replaceAll("\\d+ ms", "N ms"));
        }

        @Override
        public boolean supportsContext(Observation.Context context) {
            return true;
        }
    }

    @RestController
    static class Orders {
        @ConcurrencyLimited(name = "orders")
        public void blocking() {}

        @ConcurrencyLimited(name = "orders")
        public CompletableFuture<String> future() {
            return CompletableFuture.completedFuture("done");
        }

        @GetMapping("/orders")
        @ConcurrencyLimited(name = "orders")
        public Mono<String> publisher() {
            return Mono.just("done");
        }

        @GetMapping("/page")
        public void page() {}
    }

    @Nested
    class OnWebFlux extends Requests {
        OnWebFlux() {
            super(WebApplicationType.REACTIVE);
        }
    }

    @Nested
    class OnMvc extends Requests {
        OnMvc() {
            super(WebApplicationType.SERVLET);
        }

        @Test
        void blockingCall() {
            Orders orders = app.bean(Orders.class);
            assertEvents(
                    "orders",
                    "job",
                    () -> CompletableFuture.runAsync(
                            () -> observation("job").observe(orders::blocking), task -> new Thread(task).start()));
        }

        @Test
        void future() {
            assertEvents("orders", "job", () -> observation("job").observe(app.bean(Orders.class)::future));
        }

        @Test
        void publisherWhoseObservationIsInTheSubscribersContext() {
            assertEvents(
                    "orders",
                    "job",
                    () -> observation("outer")
                            .observe(() -> app.bean(Orders.class)
                                    .publisher()
                                    .contextWrite(Context.of(
                                            ObservationThreadLocalAccessor.KEY,
                                            observation("job").start()))
                                    .toFuture()));
        }

        @Test
        void executorTask() {
            LimitedExecutor mail = app.bean("mail", LimitedExecutor.class);
            CompletableFuture<String> mayEnd = new CompletableFuture<>();
            mail.execute(mayEnd::join);
            Future<?> queued = observation("job").observe(() -> mail.submit(() -> "sent"));

            mayEnd.complete("now");

            assertThat(queued).succeedsWithin(PATIENCE);
            assertThat(events).containsExactly(waited("job", "mail"));
        }

        @Test
        void eventsOfAnEvictedCallGoToItsOwnObservation() {
            ConcurrencyLimiter orders = app.limiter("orders");
            try (Permit taken = orders.acquire()) {
                Future<?> low = observation("low")
                        .observe(() -> orders.withPriority(Priority.LOW).acquireAsync());
                Future<?> unobserved = orders.acquireAsync();
                assertThat(low).failsWithin(PATIENCE);

                observation("canceller")
                        .observe(() -> assertThat(unobserved.cancel(false)).isTrue());
            }

            assertThat(events).hasSize(2).allMatch(event -> event.startsWith("low: "));
        }

        @Test
        void oneObservationGetsAtMostAHundredEvents() {
            ConcurrencyLimiter orders = app.limiter("orders");
            try (Permit taken = orders.acquire()) {
                observation("job").observe(() -> {
                    for (int i = 0; i < 150; i++) {
                        assertThat(orders.tryAcquire()).isEmpty();
                    }
                });
            }

            assertThat(events).hasSize(100);
        }

        private Observation observation(String name) {
            return Observation.createNotStarted(name, app.bean(ObservationRegistry.class));
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Requests {
        final RunningApplication app;
        final List<String> events;

        Requests(WebApplicationType stack) {
            app = new RunningApplication(stack, SETTINGS, Orders.class, Tracer.class);
            events = app.bean(Tracer.class).events;
        }

        @BeforeEach
        void forgetEvents() {
            events.clear();
        }

        @AfterAll
        void stop() {
            app.close();
        }

        @Test
        void route() {
            assertEvents("site", "http.server.requests", () -> app.get("/page"));
        }

        @Test
        void eventsAreNotCountedUnderTheTagsOfAnUnansweredRequest() {
            route();

            assertThat(app.bean(MeterRegistry.class).getMeters())
                    .map(meter -> meter.getId().getName())
                    .contains("concurrency.limiter.rejected")
                    .noneMatch(name -> name.contains(".concurrency.limiter."));
        }

        @Test
        void controllerThatReturnsAPublisher() {
            assertEvents("orders", "http.server.requests", () -> app.get("/orders"));
        }

        /** Makes one call that is admitted at once, one that waits, and one that is rejected. */
        void assertEvents(String limiterName, String observation, Supplier<CompletableFuture<?>> call) {
            ConcurrencyLimiter limiter = app.limiter(limiterName);
            assertThat(call.get()).succeedsWithin(PATIENCE);
            eventually(() -> assertThat(limiter.stats().running()).isZero());
            assertThat(events).isEmpty();

            CompletableFuture<?> waiting;
            try (Permit taken = limiter.acquire()) {
                waiting = call.get();
                eventually(() -> assertThat(limiter.stats().waiting()).isOne());
                CompletableFuture<?> rejected = call.get();
                eventually(() -> assertThat(rejected).isDone());
            }

            assertThat(waiting).succeedsWithin(PATIENCE);
            assertThat(events)
                    .containsExactly(
                            observation + ": concurrency.limiter.rejected: Limiter '" + limiterName
                                    + "' is full: 1 of 1 running, 1 of 1 waiting",
                            waited(observation, limiterName));
            eventually(() -> assertThat(limiter.stats().running()).isZero());
        }

        static String waited(String observation, String limiterName) {
            return observation + ": concurrency.limiter.waited: Waited N ms for limiter '" + limiterName + "'";
        }
    }
}
