package io.github.concurrencylimiter.benchmarks.overload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The report's scenarios with shorter phases and another seed. All time here is virtual. */
@Tag("stress")
class SimulationTest {

    private static final long SEED = 2;

    @ParameterizedTest
    @ValueSource(doubles = {1.2, 2, 5, 10})
    void newestFirstSpendsTheCapacityOnCallersWhoStillListen(double load) {
        PhaseResult result = atLimitEight(Queue.newestFirst(150), load);

        assertThat(result.goodput()).isGreaterThanOrEqualTo(0.99);
        assertThat(result.slowdown()).isLessThanOrEqualTo(1.5);
    }

    @Test
    void longFairQueueSpendsItOnCallersWhoHaveLeft() {
        assertThat(atLimitEight(Queue.fair(1000, 30_000), 2).goodput()).isZero();
    }

    static Stream<Named<Scenario>> overloads() {
        return Stream.of(
                        Scenarios.CHANGES.lasting(30, 10),
                        Scenarios.NO_QUEUE.lasting(30, 10),
                        Scenarios.LOW_RATE,
                        Scenarios.THREE_CLIENTS.lasting(60, 20),
                        Scenarios.MIXED_CALLS.lasting(120, 40))
                .map(scenario -> Named.of(scenario.name(), scenario));
    }

    @ParameterizedTest
    @MethodSource("overloads")
    void adaptiveLimitKeepsGoodputAndLatencyOnceSettled(Scenario scenario) {
        adaptive(scenario).forEach(SimulationTest::assertOnTarget);
    }

    @Test
    void adaptiveLimitSettlesWithinTenSeconds() {
        assertThat(adaptive(Scenarios.CHANGES.lasting(20, 10)))
                .allSatisfy(result -> assertThat(result.secondsToSettle()).isPresent());
    }

    @Test
    void adaptiveLimitDoesNotDriftInHalfAnHour() {
        Scenario steady = Scenario.of("steady", new Phase("5 servers", 5, Work.of(10), 1000));

        assertOnTarget(adaptive(steady.lasting(1800, 1700)).get(0));
    }

    @Test
    void adaptiveLimitRejectsNextToNothingUnderLightLoad() {
        assertThat(Stream.of(Scenarios.LIGHT_LOAD.lasting(60, 10), Scenarios.LIGHT_LOW_RATE)
                        .flatMap(scenario -> adaptive(scenario).stream()))
                .filteredOn(result -> !result.phase.isOverloaded())
                .isNotEmpty()
                .allSatisfy(result -> assertThat(result.rejectedShare())
                        .as(result.line("adaptive"))
                        .isLessThan(0.01));
    }

    @Test
    void adaptiveLimitServesOverloadThatComesInBursts() {
        assertOnTarget(adaptive(Scenarios.BURSTS.lasting(20, 10)).get(2));
    }

    @Test
    void adaptiveLimitIsNotMisledByFailuresAndRecoversFromThem() {
        assertThat(adaptive(Scenarios.FAILURES.lasting(40, 25)))
                .filteredOn(result -> result.phase.name().matches("half fail fast|recovered.*"))
                .hasSize(3)
                .allSatisfy(SimulationTest::assertOnTarget);
    }

    @Test
    void adaptiveLimitStaysUpWhenHealthyCallsAreCancelled() {
        assertAllMet(AdaptiveGoals.cancellingCallers(SEED));
    }

    @Test
    void adaptiveLimitCatchesUpWithABackendThatGrewDuringALull() {
        assertAllMet(AdaptiveGoals.lull(SEED));
    }

    @Test
    void adaptiveLimitMakesRoomForCallsThatHangOutsideTheBackend() {
        assertAllMet(AdaptiveGoals.hangingCalls(SEED));
    }

    @Test
    void adaptiveLimitIsNotDraggedDownByRefusalsThatItCannotCure() {
        assertAllMet(AdaptiveGoals.strayRefusals(SEED));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 5, 10})
    void adaptiveLimitLeavesItsFloorDespiteRefusalsThatItCannotCure(int floor) {
        adaptive(Scenarios.STRAY_REFUSALS.lasting(20, 10).withFloor(floor)).forEach(SimulationTest::assertOnTarget);
    }

    @Test
    void adaptiveLimitFollowsWhatAPartnerAllows() {
        assertAllMet(AdaptiveGoals.partners(SEED));
    }

    @Test
    void adaptiveLimitSettlesWithinTenSecondsOnMixedCalls() {
        assertAllMet(AdaptiveGoals.mixedCalls(SEED));
    }

    @Test
    void adaptiveLimitSettlesWithinTenSecondsOfTimeouts() {
        assertAllMet(AdaptiveGoals.timeouts(SEED));
    }

    private static void assertAllMet(List<Goal> goals) {
        assertThat(goals).isNotEmpty().allMatch(Goal::met);
    }

    private static void assertOnTarget(PhaseResult result) {
        String figures = result.line("adaptive");
        assertThat(result.goodput()).as(figures).isGreaterThanOrEqualTo(PhaseResult.GOODPUT_TARGET);
        assertThat(result.slowdown()).as(figures).isLessThanOrEqualTo(PhaseResult.SLOWDOWN_TARGET);
    }

    private static List<PhaseResult> adaptive(Scenario scenario) {
        return Simulation.run(scenario, Contender.ADAPTIVE, SEED).results();
    }

    private static PhaseResult atLimitEight(Queue queue, double load) {
        return Simulation.run(Scenarios.eightServers(queue, load, 1).lasting(60, 10), Contender.IDEAL, SEED)
                .results()
                .get(0);
    }
}
