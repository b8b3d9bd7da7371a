package io.github.concurrencylimiter.testing;

import static io.github.concurrencylimiter.Priority.HIGH;
import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs each test of a subclass once for each kind of call, on real threads, and afterwards shows that nothing leaked.
 *
 * <p>A test names its calls. Each holds its permits until the test finishes it.
 */
@ParameterizedClass
@EnumSource(EveryKindOfCall.Kind.class)
@SuppressWarnings("FutureReturnValueIgnored") // A call's end shows in its state.
public abstract class EveryKindOfCall {

    public enum Kind {
        CALL,
        CALL_ASYNC,
        ACQUIRE,
        ACQUIRE_ASYNC
    }

    @Parameter
    public Kind kind;

    public ConcurrencyLimiter limiter;

    private final Map<String, HeldCall> calls = new LinkedHashMap<>();

    public void build(ConcurrencyLimiter.Builder builder) {
        limiter = builder.build();
    }

    /** Makes one call for each name, each after the one before it has been admitted, queued or rejected. */
    public void start(Limiter view, String... names) {
        for (String name : names) {
            long before = arrivals();
            HeldCall call = new HeldCall();
            assertThat(calls.put(name, call))
                    .as("an earlier call named " + name)
                    .isNull();
            call.make(view);
            await(() -> arrivals() > before);
            awaitCallers();
        }
    }

    /** Returns once these running calls have given their permits back. */
    public void finish(String... names) {
        for (String name : names) {
            assertThat(running()).contains(name);
            calls.get(name).work.complete(true);
            resultOf(calls.get(name).ended);
            awaitCallers();
        }
    }

    /** Takes a waiter out of the queue in the way of its kind: by cancelling it, or by interrupting its thread. */
    public void withdraw(String name) {
        HeldCall call = calls.get(name);
        call.withdraw.run();
        await(call.ended::isDone);
    }

    public List<String> running() {
        return named(call -> call.started && !call.ended.isDone());
    }

    public List<String> waiting() {
        return named(call -> !call.started && call.rejection == null && !call.ended.isDone());
    }

    public List<String> rejected(Reason reason) {
        return named(call -> call.rejection != null && call.rejection.reason() == reason);
    }

    /** Waits for the rejection, which may be a timeout that is still to come. */
    public Rejection rejection(String name) {
        await(() -> calls.get(name).rejection != null);
        return calls.get(name).rejection;
    }

    /** The name of the thread that made the call. */
    public String threadOf(String name) {
        return calls.get(name).thread.getName();
    }

    /** Finishes the one running call until none is left, and gives the order in which they ran. */
    public List<String> finishOneByOne() {
        List<String> order = new ArrayList<>();
        for (List<String> now = running(); !now.isEmpty(); now = running()) {
            assertThat(now).hasSize(1);
            order.add(now.get(0));
            finish(now.get(0));
        }
        return order;
    }

    /** Returns once every call has heard what the limiter decided. */
    private void awaitCallers() {
        await(() -> {
            LimiterStats stats = limiter.stats();
            return stats.admitted() == count(call -> call.started)
                    && stats.rejected() == count(call -> call.rejection != null);
        });
    }

    /** In order of arrival. */
    private List<String> named(Predicate<HeldCall> which) {
        awaitCallers();
        return calls.keySet().stream()
                .filter(name -> which.test(calls.get(name)))
                .toList();
    }

    private long count(Predicate<HeldCall> which) {
        return calls.values().stream().filter(which).count();
    }

    private long arrivals() {
        LimiterStats stats = limiter.stats();
        return stats.admitted() + stats.waiting() + stats.rejected() + stats.cancelled();
    }

    /** Most conditions hold already, and Awaitility's set-up would be most of these tests' time. */
    private static void await(Supplier<Boolean> condition) {
        if (!condition.get()) {
            eventually().until(condition::get);
        }
    }

    @AfterEach
    public void nothingLeaked() {
        calls.values().forEach(call -> call.work.complete(true));
        calls.values().forEach(call -> await(call.ended::isDone));
        Leaks.assertIdle(limiter::stats);
        assertThat(limiter.holders()).isEmpty();
        limiter.setObserveOnly(false);
        Leaks.assertRoomFor(limiter.stats().limit(), limiter.withPriority(HIGH));
    }

    private final class HeldCall {
        final CompletableFuture<Boolean> work = new CompletableFuture<>();
        CompletableFuture<?> ended;
        Runnable withdraw;
        Thread thread = Thread.currentThread();
        volatile boolean started;
        volatile Rejection rejection;

        void make(Limiter view) {
            switch (kind) {
                case CALL -> onOwnThread(() -> view.run(() -> begin().join(), this::reject));
                case ACQUIRE -> onOwnThread(() -> acquire(view));
                case CALL_ASYNC -> {
                    ended = view.callAsync(this::begin, this::reject);
                    withdraw = () -> ended.cancel(false);
                }
                case ACQUIRE_ASYNC -> {
                    CompletableFuture<Permit> acquired = view.acquireAsync();
                    ended = acquired.thenCompose(permit -> begin().thenRun(permit::close))
                            .whenComplete((done, failure) -> {
                                if (failure != null && failure.getCause() instanceof CallRejectedException rejected) {
                                    reject(rejected.rejection());
                                }
                            });
                    withdraw = () -> acquired.cancel(false);
                }
            }
        }

        private void acquire(Limiter view) {
            try {
                Permit permit = view.acquire();
                begin().join();
                permit.close();
            } catch (CallRejectedException rejected) {
                reject(rejected.rejection());
            }
        }

        private void onOwnThread(Runnable call) {
            Caller<Object> caller = Caller.start(Executors.callable(call));
            ended = caller.result();
            thread = caller.thread();
            withdraw = thread::interrupt;
        }

        private CompletableFuture<Boolean> begin() {
            started = true;
            return work;
        }

        private CompletableFuture<Boolean> reject(Rejection why) {
            rejection = why;
            return completedFuture(false);
        }
    }
}
