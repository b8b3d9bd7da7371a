package io.github.concurrencylimiter.benchmarks.overload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What holds for the adaptive limit on any traffic that the two generators make. All time here is virtual. */
class GeneratedTrafficTest {

    @Test
    void healthyTrafficLosesHardlyMoreThanUnderAFixedCeiling() {
        DoubleSummaryStatistics needless = LongStream.range(0, 25)
                .mapToDouble(seed -> {
                    Scenario traffic = HealthyTraffic.generate(seed);
                    return HealthyTraffic.rejected(traffic, Contender.ADAPTIVE, seed)
                            - HealthyTraffic.unavoidable(traffic, seed);
                })
                .summaryStatistics();

        assertThat(needless.getAverage()).isLessThanOrEqualTo(HealthyTraffic.MEAN_TARGET);
        assertThat(needless.getMax()).isLessThanOrEqualTo(HealthyTraffic.WORST_TARGET);
    }

    @Test
    void callersWhoGiveUpEarlyCostTheOthersNextToNothing() {
        for (long seed = 0; seed < 10; seed++) {
            RandomGenerator random = new SplittableRandom(seed);
            Scenario patient = HealthyTraffic.generate(seed);
            Phase[] phases = patient.phases().stream()
                    .map(phase -> phase.failing(
                            random.nextDouble(0.9),
                            random.nextDouble(phase.work().millis())))
                    .toArray(Phase[]::new);
            Scenario traffic = Scenario.of("impatient", phases).withPatience(patient.patienceMillis(), patient.queue());

            assertThat(HealthyTraffic.rejected(traffic, Contender.ADAPTIVE, seed)
                            - HealthyTraffic.unavoidable(traffic, seed))
                    .as("points rejected beyond a fixed ceiling with seed " + seed)
                    .isLessThanOrEqualTo(HealthyTraffic.MEAN_TARGET);
        }
    }

    @Test
    void backendThatQueuesStaysBusyAndFast() {
        List<PhaseResult> phases = LongStream.range(0, 10)
                .boxed()
                .flatMap(seed -> QueueingTraffic.overloadedPhases(Contender.ADAPTIVE, seed).stream())
                .toList();

        assertThat(phases).hasSizeGreaterThan(20).allSatisfy(result -> {
            assertThat(result.goodput()).as(result.line("adaptive")).isGreaterThanOrEqualTo(0.9);
            assertThat(result.slowdown()).as(result.line("adaptive")).isLessThanOrEqualTo(2);
        });
    }

    static Stream<Named<Scenario>> lookalikes() {
        return HealthyTraffic.LOOKALIKES.stream().map(scenario -> Named.of(scenario.name(), scenario));
    }

    @ParameterizedTest
    @MethodSource("lookalikes")
    void slowerCallsAloneRejectNothing(Scenario scenario) {
        for (long seed = 0; seed < 5; seed++) {
            assertThat(HealthyTraffic.rejected(scenario, Contender.ADAPTIVE, seed))
                    .as("% rejected with seed " + seed)
                    .isZero();
        }
    }

    @Test
    void gradualSlowdownCostsOnlyTheProbesThatDisproveAQueue() {
        assertThat(HealthyTraffic.rejected(HealthyTraffic.GRADUAL_SLOWDOWN, Contender.ADAPTIVE, 0))
                .isLessThan(8);
    }
}
