package io.github.concurrencylimiter.internal.call;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.EveryKindOfCall;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A call's own bound on waiting. {@code ModelTest} holds async calls to it to the nanosecond. */
class MaxWaitTest extends EveryKindOfCall {

    private static final Duration SHORT = Duration.ofMillis(5);

    @Test
    void shorterWaitTimesOutBehindACallThatWaitsLonger() {
        build(limiter(1, 2));
        start(limiter, "first", "patient");

        start(limiter.withMaxWait(SHORT), "hurried");

        assertThat(rejection("hurried").reason()).isEqualTo(Reason.TIMEOUT);
        assertThat(rejection("hurried").waited()).isGreaterThanOrEqualTo(SHORT);
        assertThat(waiting()).containsExactly("patient");
    }

    @Test
    void shorterWaitIsNotPassedOnToLaterCalls() {
        build(limiter(1, 3));
        start(limiter, "first");
        start(limiter.withMaxWait(SHORT), "hurried 1");
        start(limiter, "patient");
        start(limiter.withMaxWait(SHORT.multipliedBy(2)), "hurried 2");

        assertThat(rejection("hurried 2").reason()).isEqualTo(Reason.TIMEOUT);
        assertThat(waiting()).contains("patient");
    }

    @Test
    void queueTimeoutAppliesWhenItIsTheShorter() {
        build(limiter(1, 1).queueTimeout(SHORT));
        start(limiter, "first");

        start(limiter.withMaxWait(Duration.ofSeconds(Long.MAX_VALUE)), "for ever");
        assertThat(rejection("for ever").reason()).isEqualTo(Reason.TIMEOUT);

        start(limiter.withMaxWait(Duration.ofHours(1)), "an hour");
        assertThat(rejection("an hour").reason()).isEqualTo(Reason.TIMEOUT);
    }

    @Test
    void zeroOrLessTakesAFreePermitButNeverWaits() {
        build(limiter(1, 5));

        start(limiter.withMaxWait(Duration.ofMillis(-1)), "free", "negative");
        start(limiter.withMaxWait(Duration.ZERO), "zero");
        start(limiter.withMaxWait(Duration.ofSeconds(Long.MIN_VALUE)), "least");

        assertThat(running()).containsExactly("free");
        assertThat(rejected(Reason.FULL)).containsExactly("negative", "zero", "least");
        assertThat(rejection("zero").waited()).isZero();
    }

    @Test
    void rejectionOfACallThatMayNotWaitDoesNotDecideForOneThatMay() {
        build(limiter(1, 2));
        start(limiter, "first", "queued");

        start(limiter.withMaxWait(Duration.ZERO), "hurried");
        start(limiter, "patient");

        assertThat(waiting()).containsExactly("queued", "patient");
    }

    @Test
    void thoseBehindAHeavyWaiterGoWhenItsTimeIsUp() {
        build(limiter(2, 2));
        start(limiter, "first");
        start(limiter.withWeight(2).withMaxWait(SHORT.multipliedBy(4)), "heavy");
        start(limiter, "light");

        assertThat(rejection("heavy").reason()).isEqualTo(Reason.TIMEOUT);
        assertThat(running()).containsExactly("first", "light");
    }
}
