package io.github.concurrencylimiter.internal.call;

import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.failureOf;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.ManualExecutor;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** How long an async call holds its permit, and what happens when its caller leaves. */
class AsyncCallTest {

    private final ManualExecutor resume = new ManualExecutor();
    private final ConcurrencyLimiter limiter = limiter(1, 1).resumeOn(resume).build();
    private final AtomicInteger started = new AtomicInteger();

    @AfterEach
    void nothingLeaked() {
        resume.runAll();
        Leaks.assertNone(limiter);
    }

    private CompletionStage<String> task() {
        started.incrementAndGet();
        return completedFuture("ran");
    }

    static Stream<Named<Consumer<CompletableFuture<String>>>> waysToLeave() {
        return Stream.of(
                Named.of("cancel", future -> future.cancel(true)),
                Named.of("complete", future -> future.complete("gone")),
                Named.of("completeExceptionally", future -> future.completeExceptionally(new IOException())),
                Named.of("orTimeout", future -> failureOf(future.orTimeout(1, TimeUnit.NANOSECONDS))),
                Named.of("completeAsync", future -> resultOf(future.completeAsync(() -> "gone", Runnable::run))),
                Named.of("obtrudeValue", future -> future.obtrudeValue("gone")));
    }

    @Test
    void permitIsHeldUntilTheStageCompletesAndIsBackBeforeTheCallerHears() {
        CompletableFuture<String> work = new CompletableFuture<>();
        CompletableFuture<String> heard = limiter.callAsync(() -> work)
                .thenApply(value -> value + " with " + limiter.stats().running() + " running");
        assertThat(limiter.stats().running()).isOne();

        work.complete("done");

        assertThat(heard).isCompletedWithValue("done with 0 running");
    }

    @Test
    void taskThatFailsThrowsOrGivesNoStageFailsTheFutureAndGetsNoFallback() {
        IOException failed = new IOException();
        Error thrown = new OutOfMemoryError();
        Stream<Supplier<CompletionStage<String>>> tasks = Stream.of(
                () -> CompletableFuture.failedStage(failed),
                () -> {
                    throw thrown;
                },
                () -> null);

        List<Throwable> failures = tasks.map(task -> failureOf(limiter.callAsync(task, rejection -> task())))
                .toList();

        assertThat(failures).startsWith(failed, thrown);
        assertThat(failures.get(2)).hasMessageContaining("returned null");
        assertThat(started).hasValue(0);
    }

    @ParameterizedTest
    @MethodSource("waysToLeave")
    void leavingWhileWaitingFreesThePlaceAndTheTaskNeverStarts(Consumer<CompletableFuture<String>> leave) {
        try (Permit held = limiter.acquire()) {
            CompletableFuture<String> call = limiter.callAsync(this::task, rejection -> task());

            leave.accept(call);
            call.cancel(false);

            assertThat(limiter.stats().waiting()).isZero();
        }
        resume.runAll();
        assertThat(started).hasValue(0);
        assertThat(limiter.stats().cancelled()).isOne();
        assertThat(limiter.stats().admitted()).isOne();
        assertThat(limiter.stats().rejected()).isZero();
    }

    /** The resume executor may be far behind, or may have dropped the task when it was shut down. */
    @ParameterizedTest
    @MethodSource("waysToLeave")
    void leavingBetweenGrantAndResumptionReturnsThePermitAtOnce(Consumer<CompletableFuture<String>> leave) {
        Permit held = limiter.acquire();
        CompletableFuture<String> call = limiter.callAsync(this::task);
        held.close();

        leave.accept(call);

        assertThat(limiter.stats().running()).isZero();
        resume.runAll();
        assertThat(started).hasValue(0);
        assertThat(limiter.stats().admitted() + limiter.stats().cancelled()).isEqualTo(2);
    }

    @Test
    void callbackOfACancelledCallFindsItsPlaceFree() {
        try (Permit held = limiter.acquire()) {
            CompletableFuture<String> call = limiter.callAsync(this::task);
            CompletableFuture<Integer> waiting =
                    call.handle((value, failure) -> limiter.stats().waiting());

            call.cancel(false);

            assertThat(waiting).isCompletedWithValue(0);
        }
    }

    @Test
    void leavingAStartedCallNeitherCancelsItsStageNorFreesItsPermit() {
        CompletableFuture<String> first = new CompletableFuture<>();
        CompletableFuture<String> second = new CompletableFuture<>();
        CompletableFuture<String> startedAtOnce = limiter.callAsync(() -> first);
        CompletableFuture<String> startedLater = limiter.callAsync(() -> second);

        startedAtOnce.cancel(true);
        assertThat(limiter.stats().waiting()).isOne();
        assertThat(first.complete("done")).isTrue();
        resume.runAll();
        startedLater.cancel(true);

        assertThat(limiter.stats().running()).isOne();
        assertThat(second.complete("done")).isTrue();
        assertThat(limiter.stats().cancelled()).isZero();
    }

    @Test
    void cancellingAFutureThatHasItsPermitLeavesThePermitToTheCaller() {
        Permit held = limiter.acquire();
        CompletableFuture<Permit> acquired = limiter.acquireAsync();
        held.close();
        resume.runAll();

        assertThat(acquired.cancel(true)).isFalse();

        assertThat(limiter.stats().running()).isOne();
        resultOf(acquired).close();
    }

    @Test
    void nothingKeepsTheTaskOfACancelledCallReachable() {
        try (Permit held = limiter.acquire()) {
            WatchedCall call = WatchedCall.on(limiter);

            call.future().cancel(false);

            eventually().until(() -> {
                System.gc();
                return call.task().refersTo(null);
            });
            assertThat(call.future()).isCancelled();
        }
    }

    private record WatchedCall(CompletableFuture<String> future, WeakReference<?> task) {

        static WatchedCall on(ConcurrencyLimiter limiter) {
            Supplier<CompletionStage<String>> task = () -> completedFuture(limiter.name());
            return new WatchedCall(limiter.callAsync(task), new WeakReference<>(task));
        }
    }
}
