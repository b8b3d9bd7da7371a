package io.github.concurrencylimiter.internal.executor;

import static io.github.concurrencylimiter.SaturationPolicy.ABORT;
import static io.github.concurrencylimiter.SaturationPolicy.BLOCK;
import static io.github.concurrencylimiter.SaturationPolicy.CALLER_RUNS;
import static io.github.concurrencylimiter.SaturationPolicy.DISCARD;
import static io.github.concurrencylimiter.SaturationPolicy.DISCARD_OLDEST;
import static io.github.concurrencylimiter.testing.Leaks.PATIENCE;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.LimiterListener;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.SaturationPolicy;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.ExecutorFixture;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@SuppressWarnings("FutureReturnValueIgnored")
class ExecutorPolicyTest extends ExecutorFixture {

    @Test
    void abortIsTheDefaultAndThrowsWithTheCounts() {
        LimitedExecutor executor = occupy(build(executor(1, 1)));
        executor.execute(task("queued"));

        for (int i = 0; i < 3; i++) {
            assertThat(rejectionOf(() -> executor.execute(task("refused"))).message())
                    .isEqualTo("Limiter 'mail' is full: 1 of 1 running, 1 of 1 waiting");
        }
        finish(executor);
        assertThat(ran).containsExactly("queued");
        assertThat(executor.stats().rejected(Reason.FULL)).isEqualTo(3);
        assertThat(executor.stats().admitted()).isEqualTo(2);
    }

    @Test
    void discardCancelsTheNewTasksFuture() {
        LimitedExecutor executor = busy(1, DISCARD);
        executor.execute(task("queued"));
        FutureTask<?> foreign = new FutureTask<>(task("foreign"), null);

        Future<?> dropped = executor.submit(task("dropped"));
        executor.execute(foreign);

        assertThatThrownBy(() -> dropped.get(0, SECONDS)).isInstanceOf(CancellationException.class);
        assertThat(foreign).isCancelled();
        finish(executor);
        assertThat(ran).containsExactly("queued");
        assertThat(executor.stats().rejected(Reason.FULL)).isEqualTo(2);
    }

    @Test
    void discardOldestCancelsOnlyTheOldestAndKeepsTheOrder() {
        LimitedExecutor executor = busy(2, DISCARD_OLDEST);
        Future<?> oldest = executor.submit(task("a"));
        executor.submit(task("b"));
        executor.submit(task("c"));

        assertThat(oldest).isCancelled();
        finish(executor);
        assertThat(ran).containsExactly("b", "c");
        assertThat(executor.stats().rejected(Reason.EVICTED)).isOne();
        assertThat(executor.stats().cancelled()).isZero();
    }

    @Test
    void discardOldestWithNoQueueDropsTheNewTask() {
        assertThat(busy(0, DISCARD_OLDEST).submit(task("new"))).isCancelled();
    }

    @ParameterizedTest
    @EnumSource(names = {"DISCARD", "DISCARD_OLDEST"})
    void newTaskWhoseFutureIsOutOfReachIsRefusedNotDropped(SaturationPolicy policy) {
        LimitedExecutor executor = busy(0, policy);

        assertThat(rejectionOf(() -> CompletableFuture.runAsync(task("a"), executor))
                        .reason())
                .isEqualTo(Reason.FULL);
        assertThat(rejectionOf(() -> new ExecutorCompletionService<>(executor).submit(() -> 1))
                        .reason())
                .isEqualTo(Reason.FULL);
    }

    @Test
    void queuedTaskWhoseFutureIsOutOfReachIsNeverEvicted() {
        LimitedExecutor executor = busy(1, DISCARD_OLDEST);
        CompletableFuture<String> oldest = CompletableFuture.supplyAsync(() -> "kept", executor);

        assertThat(rejectionOf(() -> executor.execute(task("new"))).reason()).isEqualTo(Reason.FULL);
        finish(executor);
        assertThat(oldest).isCompletedWithValue("kept");
    }

    @Test
    void callerRunsThatThrowsAHundredTimesLeavesCapacityUnchanged() {
        LimitedExecutor executor = busy(0, CALLER_RUNS);
        Thread submitter = Thread.currentThread();

        for (int i = 0; i < 100; i++) {
            assertThatThrownBy(() -> executor.execute(() -> {
                        throw new IllegalStateException(
                                "on " + Thread.currentThread().getName());
                    }))
                    .hasMessage("on " + submitter.getName());
        }
        assertThat(executor.stats().running()).isOne();
        assertThat(executor.stats().rejected(Reason.FULL)).isEqualTo(100);
    }

    @Test
    void handlerGetsTheTaskAsSubmittedAndThrowsToTheSubmitter() {
        List<Object> seen = new ArrayList<>();
        LimitedExecutor executor = occupy(build(executor(1, 0)
                .taskDecorator(ExecutorFixture::wrapped)
                .saturationHandler((task, rejection) -> {
                    seen.addAll(List.of(task, rejection.reason()));
                    throw new IllegalStateException("handled");
                })));
        Runnable task = task("a");

        assertThatThrownBy(() -> executor.execute(task)).hasMessage("handled");
        assertThat(seen).containsExactly(task, Reason.FULL);
        executor.shutdown();
        assertThat(rejectionOf(() -> executor.execute(task)).reason()).isEqualTo(Reason.SHUTDOWN);
    }

    @Test
    void futureThatTheHandlerPassesOnStillFreesItsPlace() {
        LimitedExecutor overflow = busy(1, ABORT);
        LimitedExecutor executor =
                occupy(build(executor(1, 0).saturationHandler((task, why) -> overflow.execute(task))));

        Future<?> future = executor.submit(task("a"));
        assertThat(overflow.stats().waiting()).isOne();
        future.cancel(false);
        assertThat(overflow.stats().waiting()).isZero();
    }

    @Test
    void blockedSubmittersAreNotCountedAndGoOnInOrder() {
        LimitedExecutor executor = busy(1, BLOCK);
        Future<?> queued = executor.submit(task("cancelled"));
        Caller<Future<?>> first = blocked(() -> executor.submit(task("first")));
        Caller<Future<?>> second = blocked(() -> executor.submit(task("second")));
        assertThat(executor.stats().waiting()).isOne();

        queued.cancel(false);
        assertThat(first.get()).isNotDone();
        assertThat(second.result()).isNotDone();
        release.countDown();
        assertThat(second.get()).succeedsWithin(PATIENCE);
        assertThat(ran).containsExactly("first", "second");
        assertThat(executor.stats().rejected()).isZero();
    }

    @Test
    void blockTimeoutThrowsWithTheExecutorsOwnCounts() {
        LimitedExecutor executor =
                occupy(build(executor(1, 1).saturationPolicy(BLOCK).blockTimeout(Duration.ofMillis(20))));
        executor.execute(task("queued"));

        Rejection rejection = rejectionOf(() -> executor.execute(task("late")));

        assertThat(rejection.waited()).isGreaterThanOrEqualTo(Duration.ofMillis(20));
        assertThat(rejection.message()).endsWith("1 of 1 running, 1 of 1 waiting");
        assertThat(executor.stats().rejected(Reason.TIMEOUT)).isOne();
        executor.shutdown();
    }

    @Test
    void blockTimeoutOfZeroNeverWaits() {
        LimitedExecutor executor =
                occupy(build(executor(1, 0).saturationPolicy(BLOCK).blockTimeout(Duration.ZERO)));

        assertThat(rejectionOf(() -> executor.execute(task("a"))).reason()).isEqualTo(Reason.FULL);
        executor.shutdown();
    }

    @Test
    void interruptFreesABlockedSubmitterAndStaysSet() {
        LimitedExecutor executor = busy(0, BLOCK);
        Caller<List<Object>> submitter = blocked(() ->
                List.of(rejectionOf(() -> executor.execute(task("a"))).reason(), Thread.interrupted()));

        submitter.thread().interrupt();

        assertThat(submitter.get()).containsExactly(Reason.INTERRUPTED, true);
        assertThat(executor.stats().rejected(Reason.INTERRUPTED)).isOne();
    }

    @Test
    void workerNeverBlocksOnItsOwnExecutor() {
        LimitedExecutor executor = build(executor(1, 1).saturationPolicy(BLOCK));

        Future<Reason> outer = executor.submit(() -> {
            executor.execute(task("fits"));
            return rejectionOf(() -> executor.execute(task("would block"))).reason();
        });

        assertThat(outer).succeedsWithin(PATIENCE).isEqualTo(Reason.FULL);
        finish(executor);
        assertThat(ran).containsExactly("fits");
    }

    @Test
    void growingEitherSettingFreesABlockedSubmitter() {
        LimitedExecutor executor = busy(0, BLOCK);
        Caller<Future<?>> first = blocked(() -> executor.submit(task("a")));
        executor.setQueueSize(1);
        assertThat(first.get()).isNotDone();

        Caller<Future<?>> second = blocked(() -> executor.submit(task("b")));
        executor.setMaxConcurrent(2);
        assertThat(second.get()).succeedsWithin(PATIENCE);
        assertThat(ran).containsExactly("a", "b");
    }

    @Test
    void placeInAFullQueueIsUsableAsSoonAsItIsFree() {
        LimitedExecutor executor = busy(1, DISCARD);
        Future<?> queued = executor.submit(task("cancelled"));
        assertThat(executor.submit(task("dropped"))).isCancelled();

        queued.cancel(true);
        assertThat(executor.stats().waiting()).isZero();
        executor.submit(task("a"));
        assertThat(executor.submit(task("dropped"))).isCancelled();
        executor.setQueueSize(2);
        executor.submit(task("b"));

        finish(executor);
        assertThat(ran).containsExactly("a", "b");
        assertThat(executor.stats().cancelled()).isOne();
    }

    @Test
    void listenersHearOfEachRejectionAndFinishedWaitOnce() {
        LimitedExecutor executor = busy(1, DISCARD_OLDEST);
        List<String> heard = new CopyOnWriteArrayList<>();
        executor.addListener(new LimiterListener() {
            @Override
            public void onRejected(Rejection rejection) {
                heard.add(rejection.reason().name());
            }

            @Override
            public void onWaitFinished(String limiterName, Duration waited) {
                heard.add("waited");
            }
        });

        executor.submit(task("cancelled")).cancel(false);
        executor.execute(task("evicted"));
        CompletableFuture.runAsync(task("runs"), executor);
        rejectionOf(() -> executor.execute(task("refused")));
        rejectionOf(() -> executor.execute(task("refused")));
        finish(executor);

        assertThat(heard).containsExactly("waited", "waited", "EVICTED", "FULL", "FULL", "waited");
    }

    @Test
    void badSettingsAreNamed() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> LimitedExecutor.builder(" "))
                .withMessageContaining("blank");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> LimitedExecutor.builder("mail").build())
                .withMessage("Limiter 'mail': maxConcurrent is required, but is not set");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> executor(1, -2))
                .withMessageContainingAll("queueSize", "-2");
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> executor(1, 0).blockTimeout(Duration.ofSeconds(1)).build())
                .withMessageContainingAll("blockTimeout", "BLOCK");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> executor(1, 0)
                        .saturationPolicy(DISCARD)
                        .saturationHandler((task, why) -> {})
                        .build())
                .withMessageContainingAll("DISCARD", "saturationHandler");
        LimitedExecutor executor = build(executor(1, 0));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> executor.setMaxConcurrent(-1))
                .withMessageContainingAll("maxConcurrent", "-1");
        assertThatNullPointerException().isThrownBy(() -> executor.execute(null));
    }
}
