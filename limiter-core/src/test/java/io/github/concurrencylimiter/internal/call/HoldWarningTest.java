package io.github.concurrencylimiter.internal.call;

import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static io.github.concurrencylimiter.testing.Limiters.captureLog;
import static io.github.concurrencylimiter.testing.Limiters.hold;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Holder;
import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.LimiterListener;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.fixtures.CapturedLog;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.ExecutorFixture;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.ManualTimer;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The warning for a call that holds its permit too long. */
class HoldWarningTest extends ExecutorFixture {

    private static final Duration THRESHOLD = Duration.ofSeconds(10);

    private final ManualTimer timer = new ManualTimer();
    private final ConcurrencyLimiter limiter =
            timer.timing(limiter(20, 1)).warnIfHeldFor(THRESHOLD).build();
    private final CapturedLog log = captureLog();

    @AfterEach
    void restoreLog() {
        log.close();
    }

    @Test
    void eachOfThreeStuckCallsIsListedAndWarnedOfOnceWithAStack() {
        Caller<Object> blocking = Caller.start(
                Executors.callable(() -> limiter.withOrigin("blocking").run(this::stuckHere)));
        eventually().until(() -> ran.contains("stuck"));
        CompletableFuture<String> never = new CompletableFuture<>();
        CompletableFuture<String> async = calledHere(never);
        Permit forgotten = takenHere();

        timer.passSeconds(9);
        assertThat(log.lines()).isEmpty();
        timer.passSeconds(600);

        assertThat(limiter.holders()).extracting(Holder::origin).containsExactly("blocking", "future", "permit");
        assertThat(log.lines())
                .satisfiesExactly(
                        line -> assertThat(line)
                                .contains(
                                        "'orders'",
                                        "blocking",
                                        blocking.thread().getName(),
                                        "10000 ms"),
                        line -> assertThat(line).contains("future"),
                        line -> assertThat(line).contains("permit on thread"));
        assertThat(log.text()).containsSubsequence("stuckHere", "calledHere", "takenHere");
        release.countDown();
        never.complete("done");
        forgotten.close();
        assertThat(async).isCompleted();
        Leaks.assertNone(limiter);
    }

    @Test
    void longThresholdDoesNotKeepAnAbandonedLimiterAlive() {
        WeakReference<Object> application = useAndAbandon(Duration.ofHours(1));

        timer.passSeconds(60);

        eventually().until(() -> {
            System.gc();
            return application.refersTo(null);
        });
    }

    private WeakReference<Object> useAndAbandon(Duration threshold) {
        LimiterListener application = new LimiterListener() {};
        ConcurrencyLimiter abandoned =
                timer.timing(limiter(1, 0)).warnIfHeldFor(threshold).build();
        abandoned.addListener(application);
        abandoned.run(() -> {});
        return new WeakReference<>(application);
    }

    @Test
    void longThresholdIsKeptToTheSecond() {
        ConcurrencyLimiter patient =
                timer.timing(limiter(1, 0)).warnIfHeldFor(Duration.ofHours(1)).build();
        Permit forgotten = patient.acquire();

        timer.passSeconds(3599);
        assertThat(log.lines()).isEmpty();
        timer.passSeconds(1);

        assertThat(log.lines()).hasSize(1);
        forgotten.close();
    }

    @Test
    void callThatEndsInTimeIsNotWarnedOfAndDoesNotHastenTheNext() {
        Permit quick = limiter.withOrigin("quick").acquire();
        timer.passSeconds(9);
        Permit slow = limiter.withOrigin("slow").acquire();
        quick.close();

        timer.passSeconds(9);
        assertThat(log.lines()).isEmpty();
        timer.passSeconds(1);
        assertThat(log.lines()).singleElement().asString().contains("slow");
        slow.close();
    }

    @Test
    void callAfterAQuietSpellIsStillWarnedOf() {
        limiter.run(() -> {});
        timer.passSeconds(100);

        Permit held = limiter.acquire();
        timer.passSeconds(10);

        assertThat(log.lines()).hasSize(1);
        held.close();
    }

    @Test
    void timeInTheQueueIsNotHolding() {
        limiter.setMaxConcurrent(0);
        CompletableFuture<String> work = new CompletableFuture<>();
        CompletableFuture<String> call = calledHere(work);
        timer.passSeconds(30);
        limiter.setMaxConcurrent(1);

        timer.passSeconds(9);
        assertThat(log.lines()).isEmpty();
        timer.passSeconds(1);
        assertThat(log.text()).contains("calledHere");
        work.complete("done");
        assertThat(resultOf(call)).isEqualTo("done");
    }

    @Test
    void atMostFiveAMinuteAndTheRestOnlyIfTheyStillHold() {
        List<Permit> held = hold(12, limiter);

        timer.passSeconds(69);
        assertThat(log.lines()).hasSize(5);
        timer.passSeconds(1);
        assertThat(log.lines()).hasSize(10);
        held.get(11).close();
        timer.passSeconds(600);
        assertThat(log.lines()).hasSize(11);
        held.forEach(Permit::close);
    }

    @Test
    void warningShowsNoKeyAndCannotForgeALine() {
        Permit held = timer.timing(limiter(1, 0))
                .maxConcurrentPerKey(1)
                .warnIfHeldFor(THRESHOLD)
                .build()
                .forKey("secret")
                .withOrigin("one\r\ntwo {0}")
                .acquire();

        timer.passSeconds(10);

        assertThat(log.lines()).singleElement().asString().contains("one??two {0}");
        assertThat(log.text()).doesNotContain("secret");
        held.close();
    }

    @Test
    void runningTaskOfAnExecutorIsListedAndWarnedOfOnTheRealTimer() {
        LimitedExecutor executor = build(executor(1, 1).warnIfHeldFor(Duration.ofMillis(1)));
        occupy(executor).execute(task("queued"));

        eventually().until(() -> !log.lines().isEmpty());

        assertThat(executor.holders())
                .singleElement()
                .satisfies(holder -> assertThat(log.lines().get(0)).contains("'mail'", holder.thread()));
        finish(executor);
        assertThat(executor.holders()).isEmpty();
        executor.shutdown();
    }

    private void stuckHere() {
        ran.add("stuck");
        await(release);
    }

    private CompletableFuture<String> calledHere(CompletableFuture<String> work) {
        return limiter.withOrigin("future").callAsync(() -> work);
    }

    private Permit takenHere() {
        return limiter.withOrigin("permit").acquire();
    }
}
