package io.github.concurrencylimiter.spring.method;

import static io.github.concurrencylimiter.spring.method.Apps.PATIENCE;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import org.junit.jupiter.api.Test;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import reactor.core.publisher.Mono;

/** Spring Framework 7's own retries. */
class ResilientMethodsBoot4Test {

    @EnableResilientMethods(proxyTargetClass = true)
    static class Enabled {}

    @Retryable(maxRetries = 2, delay = 0)
    static class Retried extends CombinationsTest.Attempts {
        @ConcurrencyLimited("shut")
        public Mono<String> reactive() {
            return Mono.just("ran");
        }
    }

    @Test
    void everyAttemptIsLimited() {
        CombinationsTest.assertEachOfThreeAttemptsIsLimited(with(Enabled.class, Retried.class));
    }

    @Test
    void everySubscriptionOfAReactiveRetryIsLimited() {
        run(with(Enabled.class, Retried.class), context -> {
            assertThatThrownBy(() -> context.getBean(Retried.class).reactive().block(PATIENCE))
                    .hasRootCauseInstanceOf(CallRejectedException.class);
            assertThat(limiter(context, "shut").stats().rejected()).isEqualTo(3);
        });
    }
}
