package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.fixtures.CapturedLog;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.Limiters;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnusedShareTest {

    private final CapturedLog log = Limiters.captureLog();

    @AfterEach
    void restoreLog() {
        log.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void shareThatManyCallsPassByIsLoggedOnce(boolean adaptive) {
        ConcurrencyLimiter limiter =
                limiter(4, 0).maxConcurrentPerKey(1).adaptive(adaptive).build();

        call(limiter, 999);
        assertThat(log.lines()).isEmpty();
        call(limiter, 3_000);

        assertThat(log.lines()).singleElement().asString().contains("'orders' has a share per key", "1000 calls");
        Leaks.assertNone(limiter);
    }

    @Test
    void oneKeyIsEnoughEvenOnANestedCall() {
        ConcurrencyLimiter limiter = limiter(4, 0).maxConcurrentPerKey(1).build();

        limiter.run(() -> call(limiter.forKey("acme"), 1));
        call(limiter, 3_000);

        assertThat(log.lines()).isEmpty();
    }

    @Test
    void limiterWithNoShareSaysNothing() {
        call(limiter(4, 1).queueOrder(QueueOrder.ROUND_ROBIN).build(), 3_000);

        assertThat(log.lines()).isEmpty();
    }

    private static void call(Limiter limiter, int times) {
        for (int i = 0; i < times; i++) {
            limiter.run(() -> {});
        }
    }
}
