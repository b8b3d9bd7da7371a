package io.github.concurrencylimiter.benchmarks.overload;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LiveRunTest {

    /** Shows that the real-time run works. How well it does is for the report to say. */
    @Test
    void overloadOverHttpIsPartlyServedAndPartlyRefused() throws InterruptedException {
        Scenario scenario = Scenario.of("overload", new Phase("one server", 1, Work.of(50), 200))
                .withPatience(10_000, Queue.NONE)
                .lasting(3, 0);

        PhaseResult result = LiveRun.run(scenario, Guard.FIXED).get(0);

        assertThat(result.goodput()).isPositive();
        assertThat(result.rejectedShare()).isPositive();
    }
}
