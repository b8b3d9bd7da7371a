package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimiterListener;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.fixtures.CapturedLog;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.Limiters;
import io.github.concurrencylimiter.testing.ManualExecutor;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ListenerTest {

    private final List<String> heard = new CopyOnWriteArrayList<>();
    private final LimiterListener recorder = new OnEvent(heard::add);
    private final ManualExecutor resume = new ManualExecutor();

    private record OnEvent(Consumer<String> action) implements LimiterListener {

        @Override
        public void onRejected(Rejection rejection) {
            action.accept(rejection.reason().name());
        }

        @Override
        public void onWaitFinished(String limiterName, Duration waited) {
            action.accept("waited for " + limiterName);
        }
    }

    @Test
    void hearsOfEachRejectionOnceBeforeItsFallbackAndOfNoImmediateAdmission() {
        ConcurrencyLimiter limiter = limiter(1, 0).maxConcurrentPerKey(1).build();
        limiter.addListener(recorder);
        limiter.addListener(recorder);

        try (Permit held = limiter.forKey("a").acquire()) {
            limiter.run(() -> {}, rejection -> heard.add("fallback"));
            assertThat(limiter.tryAcquire()).isEmpty();
            assertThat(limiter.forKey("a").tryAcquire()).isEmpty();
            rejectionOf(limiter.acquireAsync());
        }
        limiter.removeListener(recorder);
        Leaks.assertNone(limiter);

        assertThat(heard).containsExactly("FULL", "fallback", "FULL", "KEY_FULL", "FULL");
    }

    @Test
    void hearsOnceOfEveryWaitHoweverItEnds() {
        ConcurrencyLimiter limiter = limiter(0, 1)
                .queueOrder(QueueOrder.NEWEST_FIRST)
                .resumeOn(resume)
                .build();
        limiter.addListener(recorder);

        limiter.acquireAsync().cancel(false);
        CompletableFuture<Permit> evicted = limiter.acquireAsync();
        CompletableFuture<Permit> evictedAndLeft = limiter.acquireAsync();
        CompletableFuture<Permit> grantedAndLeft = limiter.acquireAsync();
        limiter.setMaxConcurrent(1);
        Caller<Permit> granted = Caller.queued(limiter, limiter::acquire);
        evictedAndLeft.cancel(false);
        grantedAndLeft.cancel(false);
        resume.runAll();
        try (Permit held = granted.get()) {
            limiter.setQueueTimeout(Duration.ofNanos(1));
            rejectionOf(limiter::acquire);
        }

        assertThat(rejectionOf(evicted).reason()).isEqualTo(Reason.EVICTED);
        assertThat(heard).filteredOn("waited for orders"::equals).hasSize(6);
        assertThat(heard).containsSubsequence("EVICTED", "EVICTED", "TIMEOUT").hasSize(9);
        Leaks.assertNone(limiter);
    }

    @Test
    void hearsHowLongTheCallWaited() {
        Duration timeout = Duration.ofMillis(5);
        ConcurrencyLimiter limiter = limiter(0, 1).queueTimeout(timeout).build();
        CompletableFuture<Duration> wait = new CompletableFuture<>();
        limiter.addListener(new LimiterListener() {
            @Override
            public void onWaitFinished(String limiterName, Duration waited) {
                wait.complete(waited);
            }
        });

        rejectionOf(limiter.acquireAsync());

        assertThat(resultOf(wait)).isBetween(timeout, Leaks.PATIENCE);
    }

    @Test
    void itsExceptionIsLoggedAndReachesNeitherTheCallNorOtherListeners() {
        ConcurrencyLimiter limiter = limiter(0, 1).build();
        limiter.addListener(new OnEvent(event -> {
            throw new LinkageError(event);
        }));
        limiter.addListener(recorder);

        try (CapturedLog log = Limiters.captureLog()) {
            Caller<String> waiter = Caller.queued(limiter, () -> limiter.call(() -> "ran"));
            assertThat(rejectionOf(limiter::acquire).reason()).isEqualTo(Reason.FULL);
            limiter.setMaxConcurrent(1);

            assertThat(waiter.get()).isEqualTo("ran");
            assertThat(heard).containsExactly("FULL", "waited for orders");
            assertThat(log.lines()).hasSize(2).allMatch(line -> line.contains("listener of limiter 'orders'"));
            Leaks.assertNone(limiter);
        }
    }

    @Test
    void isCalledOutsideTheLock() {
        ConcurrencyLimiter limiter =
                limiter(0, 1).queueTimeout(Duration.ofNanos(1)).build();
        limiter.addListener(new OnEvent(event -> {
            Caller.start(limiter::stats).get();
            heard.add(event);
        }));

        rejectionOf(limiter::acquire);
        rejectionOf(limiter.acquireAsync());

        assertThat(heard).containsExactly("waited for orders", "TIMEOUT", "waited for orders", "TIMEOUT");
        Leaks.assertNone(limiter);
    }
}
