package io.github.concurrencylimiter.internal.adaptive;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.internal.gate.LimitRule.Ending;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** The adaptive limit counts permits, although heavy calls seldom add up to it exactly. */
class WeightedCallsTest {

    private static final long MILLISECOND = 1_000_000;
    private static final int CEILING = 400;
    private static final int WEIGHT = 7;

    private record Call(long admittedAt, int running) {}

    private final AdaptiveLimit rule = new AdaptiveLimit(1, CEILING);
    private long now;

    @Test
    void limitFollowsABackendThatQueues() {
        assertThat(usualLimit(5)).isBetween(5 * WEIGHT, 7 * WEIGHT);
        assertThat(usualLimit(20)).isBetween(20 * WEIGHT, 25 * WEIGHT);
    }

    @Test
    void limitThatRefusalsLoweredRisesAgain() {
        for (int i = 0; i < 3; i++) {
            rule.onFinished(now, now, 3 * WEIGHT, WEIGHT, Ending.OVERLOADED);
        }
        assertThat(rule.limit()).isLessThan(3 * WEIGHT);

        assertThat(usualLimit(1000)).isEqualTo(CEILING);
    }

    @Test
    void heavyCallsThatTakeLongerAreNoQueue() {
        SplittableRandom random = new SplittableRandom(1);
        for (int call = 0; call < 5000; call++) {
            int weight = random.nextInt(1, 100);
            rule.onArrival(now, 0, weight);
            long admittedAt = now;
            now += weight * MILLISECOND;
            rule.onFinished(admittedAt, now, weight, weight, Ending.SUCCEEDED);

            assertThat(rule.limit()).isEqualTo(CEILING);
        }
    }

    /** Keeps the limit full on a backend whose servers take 10 ms a call, and gives its median in the second half. */
    private int usualLimit(int servers) {
        List<Integer> limits = new ArrayList<>();
        Queue<Call> running = new ArrayDeque<>();
        for (int i = 0; i < 40_000; i++) {
            while (running.isEmpty() || (running.size() + 1) * WEIGHT <= rule.limit()) {
                rule.onArrival(now, running.size() * WEIGHT, WEIGHT);
                running.add(new Call(now, (running.size() + 1) * WEIGHT));
            }
            now += 10 * MILLISECOND / Math.min(servers, running.size());
            Call oldest = running.remove();
            rule.onFinished(oldest.admittedAt(), now, oldest.running(), WEIGHT, Ending.SUCCEEDED);
            limits.add(rule.limit());
        }
        return limits.stream().skip(20_000).sorted().toList().get(10_000);
    }
}
