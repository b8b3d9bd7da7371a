package io.github.concurrencylimiter;

import static io.github.concurrencylimiter.testing.Limiters.hold;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.Leaks;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RejectionTest {

    @Test
    void messageCarriesTheLiveCountsWithOrWithoutAQueue() {
        ConcurrencyLimiter limiter = limiter(2, 0).build();
        List<Permit> held = hold(2, limiter);

        assertThatThrownBy(() -> limiter.run(() -> {}))
                .isInstanceOf(RejectedExecutionException.class)
                .hasMessage("Limiter 'orders' is full: 2 of 2 running, 0 of 0 waiting");
        limiter.setQueueSize(1);
        CompletableFuture<Permit> waiter = limiter.acquireAsync();
        assertThatThrownBy(() -> limiter.run(() -> {}))
                .hasMessage("Limiter 'orders' is full: 2 of 2 running, 1 of 1 waiting");
        assertThat(limiter)
                .hasToString("Limiter 'orders': 2 of 2 running, 1 of 1 waiting, 2 admitted, 2 rejected, 0 cancelled");

        waiter.cancel(false);
        held.forEach(Permit::close);
        Leaks.assertNone(limiter);
    }

    @Test
    void timeoutSaysHowLongTheCallWaited() {
        ConcurrencyLimiter limiter =
                limiter(0, 1).queueTimeout(Duration.ofMillis(3)).build();

        Rejection rejection = rejectionOf(limiter::acquire);

        assertThat(rejection.message())
                .isEqualTo("Limiter 'orders' had no permit within %d ms: 0 of 0 running, 0 of 1 waiting"
                        .formatted(rejection.waited().toMillis()));
    }

    @Test
    void rejectionMadeForATestHasItsOwnMessageAndNoInventedCounts() {
        assertThat(Stream.of(Reason.values()).map(reason -> Rejection.of("orders", reason)))
                .allMatch(rejection -> rejection.waited().isZero())
                .extracting(Rejection::message)
                .doesNotHaveDuplicates()
                .allMatch(message -> message.startsWith("Limiter 'orders' ") && !message.contains("running"));
    }

    @Test
    void exceptionKeepsItsRejectionWhenSerialized() throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(new CallRejectedException(Rejection.of("orders", Reason.EVICTED)));
        }

        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
            assertThat(((CallRejectedException) in.readObject()).rejection().reason())
                    .isEqualTo(Reason.EVICTED);
        }
    }
}
