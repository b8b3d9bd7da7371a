package io.github.concurrencylimiter.spring.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterExecutorsAutoConfiguration;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.TestSlice;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** Each setting reaches the limiter, as seen in what the limiter does. */
class ConfiguredLimitersTest {

    private final CompletableFuture<String> work = new CompletableFuture<>();

    static class Plans {
        public Integer shareOf(String tenant) {
            if (tenant.equals("broken")) {
                throw new UnsupportedOperationException("no plan");
            }
            return getShares().get(tenant);
        }

        public Map<String, Integer> getShares() {
            return Map.of("gold", 3, "banned", 0);
        }
    }

    @AfterEach
    void finishTheWork() {
        work.complete("done");
    }

    @Test
    void reservesKeepTheLastPermits() {
        with("reserved-for-high=1", "reserved-for-normal=2")
                .run(context -> assertThat(Stream.of(Priority.values())
                                .map(priority -> admittedOf(limiter(context).withPriority(priority))))
                        .containsExactly(5L, 2L, 1L));
    }

    @Test
    void observeOnlyAdmitsAllAndCounts() {
        with("observe-only=true").run(context -> {
            assertThat(admittedOf(limiter(context))).isEqualTo(10);
            assertThat(limiter(context).stats().wouldReject()).isEqualTo(2);
        });
    }

    @Test
    void roundRobinLetsKeysTakeTurns() {
        with("max-concurrent=1", "queue-size=9", "queue-order=round-robin").run(context -> {
            List<String> served = new CopyOnWriteArrayList<>();
            var first = limiter(context).callAsync(() -> work);
            var calls = Stream.of("a", "a", "b")
                    .map(key -> limiter(context)
                            .forKey(key)
                            .callAsync(() -> CompletableFuture.completedFuture(served.add(key))))
                    .toList();

            work.complete("done");
            first.join();
            calls.forEach(CompletableFuture::join);
            assertThat(served).containsExactly("a", "b", "a");
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"track-holders=true", "warn-if-held-for=1h"})
    void limiterAndExecutorTrackTheirHolders(String setting) {
        with(setting)
                .withPropertyValues(
                        "concurrency-limiter.executors.mail.max-concurrent=1",
                        "concurrency-limiter.executors.mail." + setting)
                .run(context -> {
                    LimitedExecutor mail = context.getBean("mail", LimitedExecutor.class);
                    mail.execute(work::join);

                    assertThat(limiter(context).call(limiter(context)::holders)).hasSize(1);
                    await().until(() -> mail.holders().size() == 1);
                    work.complete("done");
                });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "@plans.shareOf(#key)",
                "#{@plans.shareOf(#key)}",
                "@plans.shares[#key]",
                "@plans.shareOf(#key.trim()) ?: 2",
                "{gold: 3, banned: 0}[#key]",
                "#key == 'gold' ? 3 : #key == 'banned' ? 0 : null"
            })
    void keyShareGivesEachKeyItsOwn(String expression) {
        sharing(expression)
                .run(context -> assertThat(Stream.of("gold", "other", "banned")
                                .map(key -> admittedOf(limiter(context).forKey(key))))
                        .containsExactly(3L, 2L, 0L));
    }

    @Test
    void whatTheBeanThrowsReachesTheCaller() {
        sharing("@plans.shareOf(#key)")
                .run(context -> assertThatThrownBy(
                                () -> limiter(context).forKey("broken").run(() -> {}))
                        .isInstanceOf(UnsupportedOperationException.class));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            @plans.shareOf(#key      | does not parse
            @plan.shareOf(#key)      | names @plan, which is not a bean
            @plans.shareof(#key)     | calls shareof, which is no public method of the bean 'plans'
            @plans.shareOf(#tenant)  | names #tenant, which is not a parameter
            @plans.shareOf(key)      | 'key' lacks its #
            plans.shareOf(#key)      | 'plans' lacks its #, or its @ if it is a bean
            """)
    void mistakeInAKeyShareStopsTheStart(String expression, String problem) {
        sharing(expression)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .isInstanceOf(LimiterSetupException.class)
                        .hasMessageContainingAll("concurrency-limiter.instances.api.key-share", problem));
    }

    @Test
    void beanOfAKeyShareMayBeMissingFromASlice() {
        sharing("@absent.shareOf(#key)")
                .withBean(TestSlice.BEAN_NAME, TestSlice.class)
                .run(context -> assertThat(context).hasNotFailed());
    }

    private long admittedOf(Limiter limiter) {
        return IntStream.range(0, 10)
                .filter(call -> !limiter.callAsync(() -> work).isDone())
                .count();
    }

    private static ApplicationContextRunner sharing(String expression) {
        return with("max-concurrent-per-key=2", "key-share=" + expression).withBean("plans", Plans.class);
    }

    private static ApplicationContextRunner with(String... settings) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        ConcurrencyLimiterAutoConfiguration.class, LimiterExecutorsAutoConfiguration.class))
                .withPropertyValues("concurrency-limiter.instances.api.max-concurrent=8")
                .withPropertyValues(Stream.of(settings)
                        .map("concurrency-limiter.instances.api."::concat)
                        .toArray(String[]::new));
    }

    private static ConcurrencyLimiter limiter(ApplicationContext context) {
        return context.getBean(LimiterRegistry.class).get("api");
    }
}
