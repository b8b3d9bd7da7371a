package io.github.concurrencylimiter;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.concurrencylimiter.testing.InMemoryPermits;
import io.github.concurrencylimiter.testing.Leaks;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {

    static Stream<Arguments> mistakes() {
        return Stream.of(
                mistake(b -> b.maxConcurrent(-1), "maxConcurrent must be at least 0, but is -1"),
                mistake(b -> b.queueSize(-2), "queueSize must be at least 0, but is -2"),
                mistake(b -> b.queueTimeout(Duration.ofSeconds(-3)), "queueTimeout must not be negative, but is PT-3S"),
                mistake(b -> b.queueTimeout(null), "queueTimeout must be set, but is null"),
                mistake(b -> b.queueOrder(null), "queueOrder must be set, but is null"),
                mistake(b -> b.resumeOn(null), "resumeOn must be set, but is null"),
                mistake(b -> b.permitStore(null), "permitStore must be set, but is null"),
                mistake(b -> b.maxConcurrentPerKey(0), "maxConcurrentPerKey must be at least 1, but is 0"),
                mistake(b -> b.queueSizePerKey(-1), "queueSizePerKey must be at least 0, but is -1"),
                mistake(b -> b.queueSizePerKey(3), "queueSizePerKey is 3, but does nothing without"),
                mistake(b -> b.minConcurrent(0), "minConcurrent must be at least 1, but is 0"),
                mistake(b -> b.minConcurrent(2), "minConcurrent is 2, but does nothing unless adaptive"),
                mistake(b -> b.adaptive(true).minConcurrent(5), "maxConcurrent must be at least minConcurrent (5)"),
                mistake(b -> b.adaptive(true).permitStore(new InMemoryPermits().store()), "adaptive is true, but"),
                mistake(b -> ConcurrencyLimiter.builder("orders"), "maxConcurrent is required"));
    }

    private static Arguments mistake(UnaryOperator<ConcurrencyLimiter.Builder> mistake, String problem) {
        return arguments(problem, mistake);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("mistakes")
    void builderNamesTheLimiterTheSettingAndTheValue(
            String problem, UnaryOperator<ConcurrencyLimiter.Builder> mistake) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> mistake.apply(limiter(4, 0)).build())
                .withMessageStartingWith("Limiter 'orders': " + problem);
    }

    @Test
    void setterRefusesABadValueAndChangesNothing() {
        ConcurrencyLimiter limiter = limiter(1, 2).build();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> limiter.setMaxConcurrent(-1))
                .withMessage("Limiter 'orders': maxConcurrent must be at least 0, but is -1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> limiter.setQueueSize(-1))
                .withMessage("Limiter 'orders': queueSize must be at least 0, but is -1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> limiter.setQueueTimeout(Duration.ofSeconds(-1)))
                .withMessage("Limiter 'orders': queueTimeout must not be negative, but is PT-1S");

        assertThat(limiter.stats().queueSize()).isEqualTo(2);
        assertThat(limiter.stats().queueTimeout()).isPositive();
        Leaks.assertRoomFor(1, limiter);
    }

    @Test
    void updateAppliesAllOrNothing() {
        ConcurrencyLimiter limiter = limiter(1, 2).build();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> limiter.update(now -> now.withMaxConcurrent(5).withQueueSize(-1)));
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> limiter.update(now -> limiter(5, 0).adaptive(true).settings()))
                .withMessageContaining("must return the settings that it was given");
        Leaks.assertRoomFor(1, limiter);

        LimiterSettings replaced =
                limiter.update(now -> now.withMaxConcurrent(3).withQueueSize(0));

        assertThat(replaced.queueSize()).isEqualTo(2);
        assertThat(limiter.settings().queueSize()).isZero();
        Leaks.assertRoomFor(3, limiter);
    }

    @Test
    void changeThatComesDuringAnUpdateIsNotLost() {
        ConcurrencyLimiter limiter = limiter(1, 2).build();

        limiter.update(now -> {
            CompletableFuture.runAsync(() -> limiter.setQueueSize(7)).join();
            return now.withMaxConcurrent(now.maxConcurrent() + 1);
        });

        assertThat(limiter.settings().queueSize()).isEqualTo(7);
        Leaks.assertRoomFor(2, limiter);
    }

    @Test
    void settingsSayWhatALimiterCanHonour() {
        assertThat(Stream.of(
                        limiter(1, 1),
                        limiter(1, 1).queueOrder(QueueOrder.ROUND_ROBIN),
                        limiter(1, 1).queueOrder(QueueOrder.UNFAIR).maxConcurrentPerKey(1),
                        limiter(1, 1).permitStore(new InMemoryPermits().store())))
                .map(ConcurrencyLimiter.Builder::settings)
                .map(settings -> List.of(settings.takesKeys(), settings.takesPriorities(), settings.isShared()))
                .containsExactly(
                        List.of(false, true, false),
                        List.of(true, true, false),
                        List.of(true, false, false),
                        List.of(false, true, true));
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"", " ", "two\nlines"})
    void nameMustBeOneLineOfText(String name) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ConcurrencyLimiter.builder(name))
                .withMessageStartingWith("A limiter's name must not")
                .withMessageNotContaining("\n");
    }

    @Test
    void defaultsAreNoQueueAndThirtySecondsAndEachBuildIsItsOwnLimiter() {
        ConcurrencyLimiter.Builder builder =
                ConcurrencyLimiter.builder("orders").maxConcurrent(1);
        ConcurrencyLimiter limiter = builder.build();

        assertThat(limiter.name()).isEqualTo("orders");
        assertThat(limiter.stats().queueSize()).isZero();
        assertThat(limiter.stats().queueTimeout()).hasSeconds(30);
        limiter.run(() -> Leaks.assertNone(builder.build()));
    }
}
