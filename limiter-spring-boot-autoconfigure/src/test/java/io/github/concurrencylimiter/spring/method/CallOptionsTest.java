package io.github.concurrencylimiter.spring.method;

import static io.github.concurrencylimiter.spring.method.Apps.PATIENCE;
import static io.github.concurrencylimiter.spring.method.Apps.assertMistake;
import static io.github.concurrencylimiter.spring.method.Apps.awaitWaiting;
import static io.github.concurrencylimiter.spring.method.Apps.get;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.onNewThread;
import static io.github.concurrencylimiter.spring.method.Apps.pointcut;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import reactor.core.publisher.Mono;

/** The priority, weight and longest wait of a method's calls. */
class CallOptionsTest {

    private static final String INSTANCES = "concurrency-limiter.instances.";

    static class Shop {
        @ConcurrencyLimited(name = "queued", priority = Priority.LOW)
        public Mono<Boolean> browse(List<String> served) {
            return Mono.just(served.add("browse"));
        }

        @ConcurrencyLimited("queued")
        public CompletableFuture<Boolean> search(List<String> served) {
            return completedFuture(served.add("search"));
        }

        @ConcurrencyLimited(name = "queued", priority = Priority.HIGH)
        public boolean checkOut(List<String> served) {
            return served.add("checkOut");
        }

        @ConcurrencyLimited(name = "queued", maxWait = "0", fallbackMethod = "why")
        public String atOnce() {
            return "live";
        }

        @ConcurrencyLimited(name = "queued", maxWait = "${shop.wait: 20ms }", fallbackMethod = "why")
        public String soon() {
            return "live";
        }

        String why(Rejection rejection) {
            return rejection.reason().name();
        }
    }

    @Test
    void waitersOfEveryKindAreServedByPriority() {
        run(with(Shop.class), context -> {
            Shop shop = context.getBean(Shop.class);
            ConcurrencyLimiter queued = limiter(context, "queued");
            List<String> served = new CopyOnWriteArrayList<>();
            CompletableFuture<Void> all;
            try (Permit only = queued.acquire()) {
                all = CompletableFuture.allOf(
                        shop.browse(served).toFuture(), shop.search(served), onNewThread(() -> shop.checkOut(served)));
                awaitWaiting(queued, 3);
            }
            get(all);

            assertThat(served).containsExactly("checkOut", "search", "browse");
        });
    }

    @Test
    void maxWaitCutsShortAQueueTimeoutOfMinutes() {
        run(with(Shop.class), context -> {
            Shop shop = context.getBean(Shop.class);
            try (Permit only = limiter(context, "queued").acquire()) {
                assertThat(get(onNewThread(shop::atOnce))).isEqualTo("FULL");
                assertThat(get(onNewThread(shop::soon))).isEqualTo("TIMEOUT");
            }
            assertThat(List.of(shop.atOnce(), shop.soon())).containsOnly("live");
        });
    }

    static class Crawler {
        public void crawl() {}
    }

    private static ApplicationContextRunner lowPriorityPointcut() {
        return pointcut(with(Crawler.class), 0, "execution(* *..Crawler.*(..))", "keyed")
                .withPropertyValues("concurrency-limiter.pointcuts[0].priority=low");
    }

    @Test
    void pointcutOfLowPriorityIsKeptOutOfAReserve() {
        run(lowPriorityPointcut().withPropertyValues(INSTANCES + "keyed.reserved-for-normal=3"), context -> {
            Crawler crawler = context.getBean(Crawler.class);
            crawler.crawl();
            try (Permit unreserved = limiter(context, "keyed").acquire()) {
                assertThat(catchThrowableOfType(CallRejectedException.class, crawler::crawl)
                                .rejection()
                                .priority())
                        .isEqualTo(Priority.LOW);
            }
        });
    }

    @Test
    void priorityOnAnUnfairLimiterStopsTheStart() {
        assertMistake(with(Shop.class).withPropertyValues(INSTANCES + "queued.queue-order=unfair"))
                .contains("The priority of Shop.", "'queued' has queue-order unfair", "Remove the priority");
        assertMistake(lowPriorityPointcut()
                        .withPropertyValues(INSTANCES + "keyed.queue-size=1", INSTANCES + "keyed.queue-order=unfair"))
                .contains("pointcuts[0]", "unfair");
    }

    static class Exports {
        @ConcurrencyLimited(name = "six", weight = "4")
        public int constant(IntSupplier running) {
            return running.getAsInt();
        }

        @ConcurrencyLimited(name = "six", weight = "#{#ids.size()}", fallbackMethod = "later")
        public int bySize(List<Long> ids, IntSupplier running) {
            return running.getAsInt();
        }

        @ConcurrencyLimited(name = "six", weight = "#weight", fallbackMethod = "later")
        public int given(Object weight, IntSupplier running) {
            return running.getAsInt();
        }

        @ConcurrencyLimited(name = "six", weight = "12 / #parts", key = "#tenant")
        public CompletableFuture<Integer> future(String tenant, int parts, IntSupplier running) {
            return completedFuture(running.getAsInt());
        }

        @ConcurrencyLimited(name = "six", weight = "T(Math).max(1, #ids.size())")
        public Mono<Integer> mono(List<Long> ids, IntSupplier running) {
            return Mono.fromSupplier(running::getAsInt);
        }

        @ConcurrencyLimited(name = "six", weight = "#weight")
        public Mono<Integer> monoOf(int weight, IntSupplier running) {
            return Mono.fromSupplier(running::getAsInt);
        }

        int later() {
            return -1;
        }
    }

    private final ApplicationContextRunner exports = with(Exports.class)
            .withPropertyValues(INSTANCES + "six.max-concurrent=6", INSTANCES + "six.max-concurrent-per-key=3");

    @Test
    void callHoldsAsManyPermitsAsItWeighs() {
        run(exports, context -> {
            Exports bean = context.getBean(Exports.class);
            ConcurrencyLimiter six = limiter(context, "six");
            IntSupplier running = () -> six.stats().running();

            assertThat(bean.constant(running)).isEqualTo(4);
            assertThat(bean.bySize(List.of(7L, 8L), running)).isEqualTo(2);
            assertThat(bean.given(3.0, running)).isEqualTo(3);
            assertThat(bean.given(new BigDecimal("5.00"), running)).isEqualTo(5);
            assertThat(bean.given(1L << 32, running)).isEqualTo(6);
            assertThat(get(bean.future("acme", 6, running))).isEqualTo(2);
            assertThat(get(bean.future("acme", 1, running)))
                    .as("the key's share")
                    .isEqualTo(3);
            assertThat(bean.mono(List.of(), running).block(PATIENCE)).isEqualTo(1);
            try (Permit five = six.withWeight(5).acquire()) {
                assertThat(bean.bySize(List.of(7L, 8L), running)).isEqualTo(-1);
                assertThat(bean.bySize(List.of(7L), running)).isEqualTo(6);
            }
        });
    }

    @Test
    void emptyOrMissingInputWeighsOne() {
        run(exports, context -> {
            Exports bean = context.getBean(Exports.class);
            IntSupplier running = () -> limiter(context, "six").stats().running();

            assertThat(List.of(bean.bySize(List.of(), running), bean.bySize(null, running), bean.given(null, running)))
                    .containsOnly(1);
        });
    }

    @Test
    void badWeightFailsItsCallAloneAndTakesNothing() {
        run(exports, context -> {
            Exports bean = context.getBean(Exports.class);
            ConcurrencyLimiter six = limiter(context, "six");
            IntSupplier running = () -> six.stats().running();

            for (Object bad : Arrays.asList(-1, 1.5, Double.NaN, Double.POSITIVE_INFINITY, "secret", List.of(2))) {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> bean.given(bad, running))
                        .withMessageContaining("must be a whole number from 1 up")
                        .withMessageNotContaining("secret");
            }
            Future<Integer> future = bean.future("acme", 0, running);
            Mono<Integer> mono = bean.monoOf(-1, running);
            assertThatThrownBy(() -> get(future))
                    .hasCauseInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("cannot be evaluated");
            assertThatIllegalArgumentException().isThrownBy(() -> mono.block(PATIENCE));

            assertThat(six.stats().admitted() + six.stats().rejected()).isZero();
            assertThat(bean.given(2, running)).isEqualTo(2);
        });
    }

    static class Configured {
        @ConcurrencyLimited(name = "keyed", weight = "${weight:}", maxWait = "${wait:}")
        public int export(List<Long> ids, IntSupplier running) {
            return running.getAsInt();
        }
    }

    @Test
    void blankPlaceholderLeavesTheDefaultAndAQuotedOneIsRead() {
        for (String weight : List.of("", "\" 2 \"")) {
            run(with(Configured.class).withPropertyValues("weight=" + weight), context -> {
                IntSupplier running = () -> limiter(context, "keyed").stats().running();
                assertThat(context.getBean(Configured.class).export(List.of(), running))
                        .isEqualTo(weight.isEmpty() ? 1 : 2);
            });
        }
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            weight=0          | must be a whole number from 1 up, but is 0.
            weight=1.5        | must be a whole number from 1 up, but is 1.5.
            weight=1/0        | cannot be evaluated
            weight=#ids       | is of type List, which is not a number.
            weight=#id.size() | names #id, which is not a parameter.
            weight=ids.size() | 'ids' lacks its #
            weight=#ids.size( | does not parse
            weight=${nothing} | whose placeholder has no value
            wait=soon         | such as 500ms, 10s or 2m, but is 'soon'.
            wait=1s           | the limiter 'keyed' has no queue to wait in
            wait=-1           | must be 0 or more, but is '-1'.
            """)
    void mistakeStopsTheStart(String setting, String message) {
        assertMistake(with(Configured.class).withPropertyValues(setting))
                .contains("Configured.export(List, IntSupplier)", message);
    }

    @Test
    void weightCountsOnAnAdaptiveLimit() {
        run(
                with(Configured.class)
                        .withPropertyValues(
                                INSTANCES + "keyed.adaptive=true",
                                INSTANCES + "keyed.min-concurrent=2",
                                "weight=#ids.size()"),
                context -> {
                    IntSupplier running =
                            () -> limiter(context, "keyed").stats().running();
                    assertThat(context.getBean(Configured.class).export(List.of(1L, 2L), running))
                            .isEqualTo(2);
                });
    }
}
