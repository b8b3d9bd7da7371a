package io.github.concurrencylimiter.internal.executor;

import static io.github.concurrencylimiter.SaturationPolicy.ABORT;
import static io.github.concurrencylimiter.SaturationPolicy.BLOCK;
import static io.github.concurrencylimiter.SaturationPolicy.DISCARD_OLDEST;
import static io.github.concurrencylimiter.testing.Leaks.PATIENCE;
import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.SaturationPolicy;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.ExecutorFixture;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.ManualExecutor;
import io.github.concurrencylimiter.testing.Outcomes;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@SuppressWarnings("FutureReturnValueIgnored")
class ExecutorServiceTest extends ExecutorFixture {

    private static final Callable<String> FAILS = () -> {
        throw new IOException("no route");
    };

    /** A task that is its own future. */
    private static final class Completable extends CompletableFuture<Void> implements Runnable {
        @Override
        public void run() {
            complete(null);
        }
    }

    @Test
    void futuresGiveResultsAndFailures() {
        LimitedExecutor executor = build(executor(1, 3));

        assertThat(executor.submit(() -> "called")).succeedsWithin(PATIENCE).isEqualTo("called");
        assertThat(executor.submit(task("a"), "given")).succeedsWithin(PATIENCE).isEqualTo("given");
        assertThatThrownBy(executor.submit(FAILS)::get).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void failureAndInterruptNeverReachTheNextTask() {
        LimitedExecutor executor = busy(2, ABORT);
        Error failure = new Error("broken task");
        executor.execute(() -> {
            Thread.currentThread().interrupt();
            throw failure;
        });
        Future<Boolean> next = executor.submit(Thread::interrupted);

        release.countDown();

        assertThat(next).succeedsWithin(PATIENCE).isEqualTo(false);
        assertThat(uncaught).containsExactly(failure);
        uncaught.clear();
    }

    @Test
    void cancellingARunningTaskInterruptsOnlyThatTask() {
        LimitedExecutor executor = build(executor(1, 1));
        CountDownLatch started = new CountDownLatch(1);
        Future<?> running = executor.submit(() -> {
            started.countDown();
            await(release);
        });
        Future<Boolean> next = executor.submit(Thread::interrupted);
        await(started);

        running.cancel(true);

        assertThat(next).succeedsWithin(PATIENCE).isEqualTo(false);
    }

    @Test
    void taskThatIsACompletableFutureLeavesTheQueueOnceComplete() {
        LimitedExecutor executor = busy(1, ABORT);
        Completable task = new Completable();
        executor.execute(task);

        task.completeExceptionally(new TimeoutException());

        assertThat(executor.stats().waiting()).isZero();
        assertThat(executor.stats().cancelled()).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void shutdownFinishesAcceptedTasksAndEveryPolicyThenThrows(SaturationPolicy policy) throws InterruptedException {
        LimitedExecutor executor = busy(1, policy);
        executor.execute(task("accepted"));

        executor.shutdown();

        assertThat(rejectionOf(() -> executor.execute(task("full"))).reason()).isEqualTo(Reason.SHUTDOWN);
        assertThat(executor.isShutdown()).isTrue();
        assertThat(executor.awaitTermination(1, MILLISECONDS)).isFalse();
        release.countDown();
        assertThat(executor.awaitTermination(PATIENCE.toSeconds(), SECONDS)).isTrue();
        assertThat(rejectionOf(() -> executor.execute(task("idle"))).reason()).isEqualTo(Reason.SHUTDOWN);
        assertThat(ran).containsExactly("accepted");
        assertThat(executor.stats().rejected(Reason.SHUTDOWN)).isEqualTo(2);
    }

    @Test
    void shutdownFreesBlockedSubmitters() {
        LimitedExecutor executor = busy(0, BLOCK);
        Caller<Future<?>> submitter = blocked(() -> executor.submit(task("a")));

        executor.shutdown();

        assertThat(submitter.rejection().reason()).isEqualTo(Reason.SHUTDOWN);
        assertThat(executor.stats().rejected()).isOne();
    }

    @Test
    void shutdownNowInterruptsAndReturnsTheQueueAsSubmitted() {
        LimitedExecutor executor = occupy(build(executor(1, 3).taskDecorator(ExecutorFixture::wrapped)));
        Runnable plain = task("plain");
        executor.execute(plain);
        Future<?> future = executor.submit(task("submitted"));
        CompletableFuture<String> outOfReach = CompletableFuture.supplyAsync(() -> "run by hand", executor);

        List<Runnable> queued = executor.shutdownNow();

        assertThat(queued).hasSize(3).startsWith(plain, (Runnable) future);
        assertThat(future).isCancelled();
        eventually().until(executor::isTerminated);
        assertThat(ran).isEmpty();
        queued.get(2).run();
        assertThat(outOfReach).isCompletedWithValue("run by hand");
    }

    @Test
    void taskThatStartsAfterShutdownNowIsInterruptedButItsThreadIsNot() {
        ManualExecutor threads = new ManualExecutor();
        LimitedExecutor executor = build(executor(1, 0).runOn(threads));
        Future<Boolean> admitted = executor.submit(() -> Thread.currentThread().isInterrupted());

        assertThat(executor.shutdownNow()).isEmpty();
        assertThat(executor.isTerminated()).isFalse();
        threads.runAll();

        assertThat(Thread.interrupted()).isFalse();
        assertThat(admitted).succeedsWithin(PATIENCE).isEqualTo(true);
    }

    @Test
    void cancellingTheLastQueuedTaskTerminatesAPausedExecutor() {
        LimitedExecutor executor = build(executor(0, 1));
        Future<?> queued = executor.submit(task("a"));
        executor.shutdown();
        assertThat(executor.isTerminated()).isFalse();

        queued.cancel(false);

        assertThat(executor.isTerminated()).isTrue();
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_19)
    void closeWaitsForAcceptedTasks() {
        LimitedExecutor executor = busy(1, ABORT);
        executor.execute(task("queued"));
        Caller<Boolean> closing = blocked(() -> {
            ((AutoCloseable) executor).close();
            return executor.isTerminated();
        });

        release.countDown();

        assertThat(closing.get()).isTrue();
        assertThat(ran).containsExactly("queued");
    }

    @Test
    void invokeAllGivesEveryFutureDoneAndInOrder() throws Exception {
        LimitedExecutor executor = build(executor(1, 0).saturationPolicy(BLOCK));

        List<Future<String>> futures = executor.invokeAll(List.of(() -> "a", FAILS, () -> "c"));

        assertThat(futures).hasSize(3).allMatch(Future::isDone);
        assertThat(futures.get(0).get() + futures.get(2).get()).isEqualTo("ac");
        assertThatThrownBy(futures.get(1)::get).hasCauseInstanceOf(IOException.class);
        assertThat(executor.invokeAll(List.<Callable<String>>of())).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"DISCARD", "DISCARD_OLDEST"})
    void invocationsEndWhenEveryTaskIsDropped(SaturationPolicy policy) throws InterruptedException {
        LimitedExecutor executor = busy(0, policy);
        List<Callable<String>> tasks = List.of(() -> "a", () -> "b");

        assertThat(executor.invokeAll(tasks)).hasSize(2).allMatch(Future::isCancelled);
        assertThatThrownBy(() -> executor.invokeAny(tasks))
                .isInstanceOf(ExecutionException.class)
                .hasCauseInstanceOf(CancellationException.class);
    }

    @Test
    void refusedInvocationWithdrawsWhatItQueued() {
        LimitedExecutor executor = busy(1, ABORT);
        List<Callable<String>> tasks = List.of(() -> "queued", () -> "refused");

        assertThat(rejectionOf(() -> executor.invokeAll(tasks)).reason()).isEqualTo(Reason.FULL);
        assertThat(rejectionOf(() -> executor.invokeAny(tasks)).reason()).isEqualTo(Reason.FULL);
        assertThat(executor.stats().cancelled()).isEqualTo(2);
    }

    @Test
    void invocationsKeepTheirTimeoutWhileASubmissionBlocks() throws InterruptedException {
        LimitedExecutor executor = busy(1, BLOCK);
        List<Callable<String>> tasks = List.of(() -> "queued", () -> "blocks", () -> "never submitted");

        assertThat(executor.invokeAll(tasks, 20, MILLISECONDS)).hasSize(3).allMatch(Future::isCancelled);
        assertThatThrownBy(() -> executor.invokeAny(tasks, 20, MILLISECONDS)).isInstanceOf(TimeoutException.class);
        assertThat(executor.stats().waiting()).isZero();
    }

    @Test
    void invocationThatIsInterruptedWhileBlockedThrowsInterruptedException() {
        LimitedExecutor executor = busy(0, BLOCK);
        Caller<Object> caller = blocked(() -> executor.invokeAll(List.<Callable<String>>of(() -> "a")));

        caller.thread().interrupt();

        assertThat(Outcomes.failureOf(caller.result())).isInstanceOf(InterruptedException.class);
    }

    @Test
    void invokeAnyGivesTheFirstSuccessAndInterruptsTheRest() throws Exception {
        LimitedExecutor executor = build(executor(3, 3));
        Callable<String> slow = () -> {
            await(release);
            return "slow";
        };

        assertThat(executor.invokeAny(List.of(slow, FAILS, () -> "fast"))).isEqualTo("fast");
        Leaks.assertIdle(executor::stats);
        assertThatThrownBy(() -> executor.invokeAny(List.of(FAILS, FAILS))).hasCauseInstanceOf(IOException.class);
        assertThatIllegalArgumentException().isThrownBy(() -> executor.invokeAny(List.<Callable<String>>of()));
    }

    @Test
    void shutdownNowEndsAWaitingInvokeAny() {
        LimitedExecutor executor = busy(1, ABORT);
        Caller<String> caller = blocked(() -> executor.invokeAny(List.<Callable<String>>of(() -> "a")));

        executor.shutdownNow();

        assertThat(Outcomes.failureOf(caller.result())).isInstanceOf(ExecutionException.class);
    }

    @Test
    void decoratorCarriesTheSubmittersContextAndHidesNoFuture() {
        LimitedExecutor executor =
                occupy(build(executor(1, 1).saturationPolicy(DISCARD_OLDEST).taskDecorator(task -> {
                    String submitter = Thread.currentThread().getName();
                    return () -> {
                        ran.add(submitter);
                        task.run();
                    };
                })));
        ran.clear();

        Future<?> evicted = executor.submit(task("evicted"));
        executor.submit(task("kept"));

        assertThat(evicted).isCancelled();
        finish(executor);
        assertThat(ran).containsExactly(Thread.currentThread().getName(), "kept");
    }

    @Test
    void futureEndsWhenTheDecoratorFailsOrSkipsItsTask() {
        IllegalStateException failure = new IllegalStateException("no tenant");
        LimitedExecutor failing = build(executor(1, 0).taskDecorator(task -> () -> {
            throw failure;
        }));
        LimitedExecutor skipping = build(executor(1, 0).taskDecorator(task -> () -> {}));

        assertThatThrownBy(failing.submit(task("a"))::get).hasCause(failure);
        assertThatThrownBy(skipping.submit(task("b"))::get).isInstanceOf(CancellationException.class);
        finish(failing);
        assertThat(uncaught).containsExactly(failure);
        uncaught.clear();
        failing.shutdown();
        skipping.shutdown();
    }
}
