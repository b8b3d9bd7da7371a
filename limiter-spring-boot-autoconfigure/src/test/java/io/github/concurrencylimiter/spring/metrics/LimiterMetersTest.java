package io.github.concurrencylimiter.spring.metrics;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterExecutorsAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterMetricsAutoConfiguration;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class LimiterMetersTest {

    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    ConcurrencyLimiterAutoConfiguration.class,
                    LimiterExecutorsAutoConfiguration.class,
                    LimiterMetricsAutoConfiguration.class))
            .withPropertyValues(
                    "concurrency-limiter.instances.orders.max-concurrent=1",
                    "concurrency-limiter.instances.orders.queue-size=2",
                    "concurrency-limiter.executors.mail.max-concurrent=3");

    @ParameterizedTest
    @CsvSource({"orders, would.reject shed:low shed:normal shed:high", "mail, ''"})
    void everyMeterIsThereFromTheStart(String name, String ofLimitersOnly) {
        runner.run(context -> {
            context.getBean(MeterBinder.class).bindTo(meters);

            assertThat(meters.getMeters().stream()
                            .map(Meter::getId)
                            .filter(id -> name.equals(id.getTag("name")))
                            .map(id -> id.getTags().stream()
                                    .filter(tag -> !tag.getKey().equals("name"))
                                    .map(tag -> ":" + tag.getValue())
                                    .reduce(id.getName(), String::concat)))
                    .map(meter -> meter.substring("concurrency.limiter.".length()))
                    .containsExactlyInAnyOrder(("""
                            running running.peak waiting limit queue.capacity admitted cancelled wait held held.longest
                            rejected:full rejected:key_full rejected:timeout rejected:evicted rejected:interrupted
                            rejected:shutdown rejected:unavailable
                            """ + ofLimitersOnly).split("\\s+"));
        });
    }

    @Test
    void peakOutlastsTheBurstAndObserveOnlyCountsWhatItWouldReject() {
        runner.run(context -> {
            context.getBean(MeterBinder.class).bindTo(meters);
            ConcurrencyLimiter orders = context.getBean(LimiterRegistry.class).get("orders");

            orders.setObserveOnly(true);
            Stream.generate(orders::acquire).limit(5).toList().forEach(Permit::close);

            assertThat(read("running", "running.peak", "would.reject")).containsExactly(0, 5, 2);
        });
    }

    @Test
    void shedSaysWhichPriorityWasRejected() {
        runner.run(context -> {
            context.getBean(MeterBinder.class).bindTo(meters);
            ConcurrencyLimiter orders = context.getBean(LimiterRegistry.class).get("orders");

            try (Permit taken = orders.acquire()) {
                assertThat(orders.withPriority(Priority.LOW).tryAcquire()).isEmpty();
            }

            assertThat(Stream.of("low", "normal", "high"))
                    .map(priority -> meters.get("concurrency.limiter.shed")
                            .tag("priority", priority)
                            .functionCounter()
                            .count())
                    .containsExactly(1.0, 0.0, 0.0);
        });
    }

    @Test
    void holdingTimesStartWhenTrackingIsSwitchedOn() {
        runner.run(context -> {
            context.getBean(MeterBinder.class).bindTo(meters);
            context.getBean(MeterBinder.class).bindTo(meters);
            ConcurrencyLimiter orders = context.getBean(LimiterRegistry.class).get("orders");
            Timer held =
                    meters.get("concurrency.limiter.held").tag("name", "orders").timer();
            TimeGauge oldest = meters.get("concurrency.limiter.held.longest")
                    .tag("name", "orders")
                    .timeGauge();
            orders.acquire().close();
            assertThat(oldest.value()).isNaN();

            orders.setTrackHolders(true);
            double seen;
            try (Permit taken = orders.acquire()) {
                eventually(() -> assertThat(oldest.value(TimeUnit.MILLISECONDS)).isGreaterThan(20));
                seen = oldest.value(TimeUnit.MILLISECONDS);
            }

            assertThat(oldest.value()).isZero();
            assertThat(held.count()).isOne();
            assertThat(held.totalTime(TimeUnit.MILLISECONDS)).isGreaterThanOrEqualTo(seen);
        });
    }

    @Test
    void metersFollowTheLimiterAndTimeOnlyTheCallsThatWaited() {
        runner.run(context -> {
            context.getBean(MeterBinder.class).bindTo(meters);
            context.getBean(MeterBinder.class).bindTo(meters);
            ConcurrencyLimiter orders = context.getBean(LimiterRegistry.class).get("orders");

            Permit taken = orders.acquire();
            CompletableFuture<Permit> leaves = orders.acquireAsync();
            CompletableFuture<Permit> stays = orders.acquireAsync();
            assertThat(orders.tryAcquire()).isEmpty();
            assertThat(read("running", "waiting", "limit", "queue.capacity")).containsExactly(1, 2, 1, 2);

            leaves.cancel(false);
            taken.close();
            stays.join().close();
            orders.setMaxConcurrent(5);

            assertThat(read("running", "waiting", "limit", "admitted", "cancelled"))
                    .containsExactly(0, 0, 5, 2, 1);
            assertThat(meters.get("concurrency.limiter.rejected")
                            .tags("name", "orders", "reason", "full")
                            .functionCounter()
                            .count())
                    .isOne();
            assertThat(meters.get("concurrency.limiter.wait")
                            .tag("name", "orders")
                            .timer()
                            .count())
                    .isEqualTo(2);
        });
    }

    @Test
    void totalCountsEveryReasonOnceWhenAFilterDropsTheTag() {
        meters.config().meterFilter(MeterFilter.ignoreTags("reason"));
        runner.withPropertyValues("concurrency-limiter.instances.orders.queue-timeout=1ms")
                .run(context -> {
                    context.getBean(MeterBinder.class).bindTo(meters);
                    context.getBean(MeterBinder.class).bindTo(meters);
                    ConcurrencyLimiter orders =
                            context.getBean(LimiterRegistry.class).get("orders");

                    try (Permit taken = orders.acquire()) {
                        assertThat(orders.tryAcquire()).isEmpty();
                        assertThat(orders.call(() -> null, Rejection::reason)).isEqualTo(Reason.TIMEOUT);
                    }
                    System.gc();

                    assertThat(read("rejected")).containsExactly(2);
                });
    }

    @Test
    void eachOfSeveralRegistriesCountsEveryReasonByItsOwnFilters() {
        MeterRegistry unfiltered = new SimpleMeterRegistry();
        meters.config().meterFilter(MeterFilter.ignoreTags("reason"));
        CompositeMeterRegistry both = new CompositeMeterRegistry().add(meters).add(unfiltered);
        both.config().commonTags("zone", "a").meterFilter(MeterFilter.denyNameStartsWith("concurrency.limiter.shed"));
        runner.withPropertyValues("concurrency-limiter.instances.orders.queue-timeout=1ms")
                .run(context -> {
                    context.getBean(MeterBinder.class).bindTo(both);
                    ConcurrencyLimiter orders =
                            context.getBean(LimiterRegistry.class).get("orders");

                    try (Permit taken = orders.acquire()) {
                        assertThat(orders.tryAcquire()).isEmpty();
                        assertThat(orders.call(() -> null, Rejection::reason)).isEqualTo(Reason.TIMEOUT);
                    }
                    System.gc();

                    assertThat(read("rejected")).containsExactly(2);
                    assertThat(List.of(unfiltered, both)).allSatisfy(registry -> {
                        assertThat(registry.get("concurrency.limiter.rejected")
                                        .tags("name", "orders", "reason", "full", "zone", "a")
                                        .functionCounter()
                                        .count())
                                .isOne();
                        assertThat(registry.find("concurrency.limiter.shed").meters())
                                .isEmpty();
                    });
                });
    }

    @Test
    void limitersAddUpWhenAFilterGivesThemOneName() {
        meters.config().meterFilter(MeterFilter.replaceTagValues("name", name -> "orders"));
        runner.run(context -> {
            context.getBean(MeterBinder.class).bindTo(meters);

            try (Permit taken =
                    context.getBean(LimiterRegistry.class).get("orders").acquire()) {
                assertThat(read("running", "limit", "admitted")).containsExactly(1, 1 + 3, 1);
            }
        });
    }

    @Test
    void applicationStartsWithoutMicrometer() {
        runner.withClassLoader(new FilteredClassLoader("io.micrometer.core"))
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(LimiterMeters.class));
    }

    private Stream<Integer> read(String... names) {
        return Stream.of(names)
                .map(name -> meters.get("concurrency.limiter." + name)
                        .tag("name", "orders")
                        .meter())
                .map(meter -> (int) meter.measure().iterator().next().getValue());
    }
}
