package io.github.concurrencylimiter;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static net.jqwik.api.Arbitraries.integers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.concurrencylimiter.LimiterModel.Call;
import io.github.concurrencylimiter.LimiterModel.Patience;
import io.github.concurrencylimiter.LimiterModel.State;
import io.github.concurrencylimiter.Rejection.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tuple;

/** Makes the same random calls on a limiter and on {@link LimiterModel}, and compares the two after each. */
class ModelTest {

    enum Action {
        CALL_ASYNC,
        ACQUIRE_ASYNC,
        TRY_ACQUIRE,
        NESTED_CALLS,
        FINISH,
        CANCEL,
        ADVANCE_TIME,
        SET_LIMIT,
        SET_QUEUE_SIZE,
        SET_TIMEOUT
    }

    /** The number picks the key, the call or the new value. */
    record Step(Action action, int number) {}

    /** A limiter that is alone in its permit store must behave like one without. */
    record Setup(QueueOrder order, int limit, int queueSize, int share, Integer queueSizePerKey, boolean inStore) {}

    @Provide
    Arbitrary<Setup> setups() {
        // Not UNFAIR, which promises no order that a model could predict.
        return Combinators.combine(
                        Arbitraries.of(QueueOrder.FAIR, QueueOrder.NEWEST_FIRST),
                        integers().between(0, 4),
                        integers().between(0, 6),
                        integers().between(1, 3),
                        integers().between(0, 3).injectNull(0.4),
                        Arbitraries.of(false, true))
                .as(Setup::new);
    }

    @Provide
    Arbitrary<List<Step>> steps() {
        Arbitrary<Action> actions = Arbitraries.frequencyOf(
                Tuple.of(1, Arbitraries.of(Action.class)),
                Tuple.of(1, Arbitraries.of(Action.CALL_ASYNC, Action.ACQUIRE_ASYNC, Action.FINISH)));
        return Combinators.combine(actions, integers().between(0, 15))
                .as(Step::new)
                .list()
                .ofMaxSize(120)
                .withSizeDistribution(RandomDistribution.uniform());
    }

    @Property(seed = "20260101")
    void limiterBehavesLikeTheModel(@ForAll("setups") Setup setup, @ForAll("steps") List<Step> steps) {
        SideBySide both = new SideBySide(setup);
        steps.forEach(both::take);
        both.drain();
    }

    /** What the caller of a real call can see of it and do with it. */
    private static final class RealCall {
        final CompletableFuture<Boolean> work = new CompletableFuture<>();
        CompletableFuture<?> future = completedFuture(null);
        Enum<?> state = State.WAITING;

        CompletableFuture<Boolean> start() {
            state = State.RUNNING;
            return work;
        }

        CompletableFuture<Boolean> reject(Rejection rejection) {
            state = rejection.reason();
            return completedFuture(false);
        }

        @SuppressWarnings("FutureReturnValueIgnored") // A permit that is not closed shows in the next comparison.
        void hold(Permit permit) {
            start().thenRun(permit::close);
        }

        void finish() {
            state = State.FINISHED;
            work.complete(true);
        }
    }

    private static final class SideBySide {
        private static final long FIRST_TIMEOUT = 10;

        private final ManualTimer timer = new ManualTimer();
        private final ManualExecutor resume = new ManualExecutor();
        private final InMemoryPermits permits = new InMemoryPermits();
        private final List<RealCall> calls = new ArrayList<>();
        private final ConcurrencyLimiter limiter;
        private final LimiterModel model;
        private Rejection lastRejection;

        SideBySide(Setup setup) {
            ConcurrencyLimiter.Builder builder = timer.timing(Limiters.limiter(setup.limit(), setup.queueSize()))
                    .queueOrder(setup.order())
                    .queueTimeout(Duration.ofNanos(FIRST_TIMEOUT))
                    .maxConcurrentPerKey(setup.share())
                    .resumeOn(resume);
            if (setup.queueSizePerKey() != null) {
                builder.queueSizePerKey(setup.queueSizePerKey());
            }
            limiter = (setup.inStore() ? builder.permitStore(permits.store()) : builder).build();
            limiter.addListener(new LimiterListener() {
                @Override
                public void onRejected(Rejection rejection) {
                    lastRejection = rejection;
                }
            });
            model = new LimiterModel(setup.order() == QueueOrder.NEWEST_FIRST, setup.share(), setup.queueSizePerKey());
            model.queueSize = setup.queueSize();
            model.timeout = FIRST_TIMEOUT;
            model.setLimit(setup.limit());
        }

        void take(Step step) {
            int number = step.number();
            switch (step.action()) {
                case CALL_ASYNC -> callAsync(key(number));
                case ACQUIRE_ASYNC -> acquireAsync(key(number));
                case TRY_ACQUIRE -> tryAcquire(key(number));
                case NESTED_CALLS -> nestedCalls(key(number), key(number / 4));
                case FINISH -> withOne(State.RUNNING, number, this::finish);
                case CANCEL -> withOne(State.WAITING, number, this::cancel);
                case ADVANCE_TIME -> {
                    model.advance(number);
                    timer.advance(number);
                }
                case SET_LIMIT -> {
                    model.setLimit(number % 5);
                    limiter.setMaxConcurrent(number % 5);
                }
                case SET_QUEUE_SIZE -> {
                    model.queueSize = number % 7;
                    limiter.setQueueSize(number % 7);
                }
                case SET_TIMEOUT -> {
                    model.timeout = 2L * number;
                    limiter.setQueueTimeout(Duration.ofNanos(2L * number));
                }
            }
            resume.runAll();
            compare();
        }

        void drain() {
            take(new Step(Action.SET_LIMIT, 4));
            while (!model.all(State.RUNNING).isEmpty()) {
                take(new Step(Action.FINISH, 0));
            }
            Leaks.assertNone(limiter);
            assertThat(permits.unreleased()).isZero();
        }

        private void callAsync(String key) {
            model.arrive(key, Patience.WAITS);
            RealCall call = newCall();
            call.future = under(key).callAsync(call::start, call::reject);
        }

        @SuppressWarnings("FutureReturnValueIgnored") // What it does shows in the call's state.
        private void acquireAsync(String key) {
            model.arrive(key, Patience.WAITS);
            RealCall call = newCall();
            CompletableFuture<Permit> acquired = under(key).acquireAsync();
            call.future = acquired;
            acquired.whenComplete((permit, failure) -> {
                if (permit != null) {
                    call.hold(permit);
                } else if (failure instanceof CallRejectedException rejected) {
                    call.reject(rejected.rejection());
                }
            });
        }

        private void tryAcquire(String key) {
            model.arrive(key, Patience.NEVER_WAITS);
            RealCall call = newCall();
            under(key).tryAcquire().ifPresentOrElse(call::hold, () -> call.state = lastRejection.reason());
        }

        /** On an interrupted thread, so that the one thread of this test never has to wait. */
        private void nestedCalls(String outerKey, String innerKey) {
            Call outer = model.arrive(outerKey, Patience.INTERRUPTED);
            if (outer.state == State.RUNNING) {
                model.nest(outer, innerKey);
                model.finish(outer);
            }
            RealCall call = newCall();
            Thread.currentThread().interrupt();
            under(outerKey)
                    .run(
                            () -> {
                                under(innerKey).run(() -> {}, rejection -> newCall().state = rejection.reason());
                                call.finish();
                            },
                            rejection -> call.state = rejection.reason());
            assertThat(Thread.interrupted()).isTrue();
        }

        private void finish(int index) {
            model.finish(model.calls.get(index));
            calls.get(index).finish();
        }

        private void cancel(int index) {
            model.calls.get(index).state = State.CANCELLED;
            if (calls.get(index).future.cancel(false)) {
                calls.get(index).state = State.CANCELLED;
            }
        }

        private void withOne(State state, int number, Consumer<Integer> action) {
            List<Call> candidates = model.all(state);
            if (!candidates.isEmpty()) {
                action.accept(model.calls.indexOf(candidates.get(number % candidates.size())));
            }
        }

        private void compare() {
            assertEquals(
                    model.calls.stream().map(call -> call.state).toList(),
                    calls.stream().map(call -> call.state).toList());
            LimiterStats stats = limiter.stats();
            assertEquals(model.all(State.RUNNING).size(), stats.running(), "running");
            assertEquals(model.all(State.WAITING).size(), stats.waiting(), "waiting");
            assertEquals(model.all(State.CANCELLED).size(), stats.cancelled(), "cancelled");
            assertEquals(model.all(State.FINISHED).size(), stats.admitted() - stats.running(), "finished");
            for (Reason reason : Reason.values()) {
                assertEquals(model.all(reason).size(), stats.rejected(reason), reason.name());
            }
        }

        private RealCall newCall() {
            RealCall call = new RealCall();
            calls.add(call);
            return call;
        }

        private Limiter under(String key) {
            return key == null ? limiter : limiter.forKey(key);
        }

        private static String key(int number) {
            return number % 4 == 0 ? null : "key " + number % 4;
        }
    }
}
