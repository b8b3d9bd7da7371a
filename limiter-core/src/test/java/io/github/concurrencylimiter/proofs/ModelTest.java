package io.github.concurrencylimiter.proofs;

import static io.github.concurrencylimiter.Priority.HIGH;
import static io.github.concurrencylimiter.Priority.NORMAL;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static net.jqwik.api.Arbitraries.integers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.LimiterListener;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.proofs.LimiterModel.Call;
import io.github.concurrencylimiter.proofs.LimiterModel.Options;
import io.github.concurrencylimiter.proofs.LimiterModel.Patience;
import io.github.concurrencylimiter.proofs.LimiterModel.Rules;
import io.github.concurrencylimiter.proofs.LimiterModel.State;
import io.github.concurrencylimiter.testing.InMemoryPermits;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.Limiters;
import io.github.concurrencylimiter.testing.ManualExecutor;
import io.github.concurrencylimiter.testing.ManualTimer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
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
        CALL_INSIDE,
        FINISH,
        CANCEL,
        ADVANCE_TIME,
        SET_LIMIT,
        SET_QUEUE_SIZE,
        SET_TIMEOUT,
        SET_KEYS_SHARE,
        SET_OBSERVE_ONLY,
        SET_TRACKING
    }

    /** The number picks the call or the new value. The options are those of the call that the step makes, if any. */
    record Step(Action action, int number, Options options) {}

    /** A limiter that is alone in its permit store must behave like one without. */
    record Setup(Rules rules, int limit, int queueSize, boolean inStore) {}

    /**
     * Every duration is a multiple of this many nanoseconds, and every step takes one. So no two waiters have the same
     * deadline, at which the outcome would depend on who is timed out first.
     */
    private static final long TICK = 1000;

    @Provide
    Arbitrary<Setup> setups() {
        return Arbitraries.of(false, false, true)
                .flatMap(inStore -> Combinators.combine(
                                rules(2), integers().between(0, 5), integers().between(0, 6))
                        .as((rules, limit, queueSize) -> new Setup(rules, limit, queueSize, inStore)));
    }

    private static Arbitrary<Rules> rules(int largestReserve) {
        Arbitrary<Integer> reserves = integers().between(0, largestReserve);
        return Combinators.combine(
                        // Not UNFAIR, which promises no order that a model could predict.
                        Arbitraries.of(QueueOrder.FAIR, QueueOrder.NEWEST_FIRST, QueueOrder.ROUND_ROBIN),
                        integers().between(1, 4),
                        integers().between(0, 3).injectNull(0.4),
                        reserves,
                        reserves)
                .as((order, share, queueSizePerKey, forHigh, forNormal) ->
                        order == QueueOrder.ROUND_ROBIN && share % 2 == 0
                                ? new Rules(order, null, null, forHigh, forNormal)
                                : new Rules(order, share, queueSizePerKey, forHigh, forNormal));
    }

    @Provide
    Arbitrary<List<Step>> steps() {
        Arbitrary<Action> actions = Arbitraries.frequencyOf(
                Tuple.of(1, Arbitraries.of(Action.class)),
                Tuple.of(
                        2, Arbitraries.of(Action.CALL_ASYNC, Action.ACQUIRE_ASYNC, Action.CALL_INSIDE, Action.FINISH)));
        Arbitrary<String> keys = Arbitraries.of("a", "b", "c").injectNull(0.3);
        Arbitrary<Options> onlyKeys = keys.map(key -> new Options(key, NORMAL, 1, null));
        Arbitrary<Options> any = Combinators.combine(
                        keys,
                        Arbitraries.of(Priority.class),
                        Arbitraries.of(1, 1, 2, 3, 9),
                        Arbitraries.of(-TICK, 0L, 3 * TICK, 8 * TICK, 99 * TICK).injectNull(0.6))
                .as(Options::new);
        Arbitrary<Options> options = Arbitraries.frequencyOf(Tuple.of(1, onlyKeys), Tuple.of(1, any));
        return Combinators.combine(actions, integers().between(0, 15), options)
                .as(Step::new)
                .list()
                .ofMaxSize(120)
                .withSizeDistribution(RandomDistribution.uniform());
    }

    @Property(seed = "20260101", edgeCases = EdgeCasesMode.NONE)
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

        /** That of its task, once that has started. */
        CallScope scope;

        CompletableFuture<Boolean> start() {
            scope = CallScope.current();
            state = State.RUNNING;
            return work;
        }

        CompletableFuture<Boolean> reject(Rejection rejection) {
            state = rejection.reason();
            return completedFuture(false);
        }

        @SuppressWarnings("FutureReturnValueIgnored") // A permit that is not closed shows in the next comparison.
        void hold(Permit permit, CallScope around) {
            start().thenRun(permit::close);
            scope = around.inside(permit);
        }

        void run(Limiter view, Runnable task) {
            view.run(
                    () -> {
                        scope = CallScope.current();
                        task.run();
                        finish();
                    },
                    rejection -> state = rejection.reason());
        }

        void finish() {
            state = State.FINISHED;
            work.complete(true);
        }
    }

    private static final class SideBySide {
        private static final long FIRST_TIMEOUT = 10 * TICK;

        private final ManualTimer timer = new ManualTimer();
        private final ManualExecutor resume = new ManualExecutor();
        private final InMemoryPermits permits = new InMemoryPermits();
        private final Map<Call, RealCall> calls = new LinkedHashMap<>();
        private final ConcurrencyLimiter limiter;
        private final LimiterModel model;
        private final Setup setup;
        private Rejection lastRejection;

        SideBySide(Setup setup) {
            this.setup = setup;
            Rules rules = setup.rules();
            model = new LimiterModel(rules);
            model.queueSize = setup.queueSize();
            model.timeout = FIRST_TIMEOUT;
            model.ownShares.put("c", 2);
            model.setTracking(true);

            ConcurrencyLimiter.Builder builder = timer.timing(Limiters.limiter(aboveReserves(1), setup.queueSize()))
                    .queueOrder(rules.order())
                    .queueTimeout(Duration.ofNanos(FIRST_TIMEOUT))
                    .reserve(HIGH, rules.forHigh())
                    .reserve(NORMAL, rules.forNormal())
                    .trackHolders(true)
                    .resumeOn(resume);
            if (rules.share() != null) {
                builder.maxConcurrentPerKey(rules.share()).keyShare(model.ownShares::get);
            }
            if (rules.queueSizePerKey() != null) {
                builder.queueSizePerKey(rules.queueSizePerKey());
            }
            limiter = (setup.inStore() ? builder.permitStore(permits.store()) : builder).build();
            limiter.addListener(new LimiterListener() {
                @Override
                public void onRejected(Rejection rejection) {
                    lastRejection = rejection;
                }
            });
            setLimit(setup.limit());
        }

        void take(Step step) {
            moveTo(model.now + 1);
            int number = step.number();
            Options options = step.options();
            switch (step.action()) {
                case CALL_ASYNC -> callAsync(null, options);
                case ACQUIRE_ASYNC -> acquireAsync(null, options);
                case TRY_ACQUIRE -> tryAcquire(null, options);
                case CALL_INSIDE -> callInside(number, options);
                case NESTED_CALLS -> nestedCalls(options, new Options(key(number), NORMAL, options.weight(), null));
                case FINISH -> withOne(State.RUNNING, number, this::finish);
                case CANCEL -> withOne(State.WAITING, number, this::cancel);
                case ADVANCE_TIME -> advanceTo(model.now + number * TICK);
                case SET_LIMIT -> setLimit(number % 6);
                case SET_QUEUE_SIZE -> {
                    model.queueSize = number % 7;
                    limiter.setQueueSize(number % 7);
                }
                case SET_TIMEOUT -> {
                    model.timeout = 2 * TICK * number;
                    limiter.setQueueTimeout(Duration.ofNanos(model.timeout));
                }
                case SET_KEYS_SHARE -> {
                    // In a store a larger share takes a round trip to reach the waiters, and a newcomer sees that.
                    if (!setup.inStore()) {
                        model.ownShares.put(options.key(), number % 5);
                    }
                }
                case SET_OBSERVE_ONLY -> setObserveOnly(number % 4 == 1);
                case SET_TRACKING -> {
                    model.setTracking(number > 3);
                    limiter.setTrackHolders(number > 3);
                }
            }
            compare();
        }

        void drain() {
            setObserveOnly(false);
            setLimit(4);
            compare();
            while (!model.seen(State.RUNNING::equals).isEmpty()) {
                finish(model.seen(State.RUNNING::equals).get(0));
                compare();
            }
            // Only the waiters of a key whose share became 0 are left.
            advanceTo(model.now + 100 * TICK);
            Leaks.assertIdle(limiter::stats);
            Leaks.assertRoomFor(aboveReserves(4), limiter.withPriority(HIGH));
            assertThat(limiter.holders()).isEmpty();
            assertThat(permits.unreleased()).isZero();
        }

        private int aboveReserves(int permits) {
            return permits + setup.rules().forHigh() + setup.rules().forNormal();
        }

        private void setLimit(int unreserved) {
            int limit = unreserved == 0 ? 0 : aboveReserves(unreserved);
            model.setLimit(limit);
            limiter.setMaxConcurrent(limit);
        }

        private void setObserveOnly(boolean on) {
            model.setObserveOnly(on);
            limiter.setObserveOnly(on);
        }

        /** Stops just before and at each deadline, so that a timeout can be neither early nor late. */
        private void advanceTo(long time) {
            for (Call due = model.firstDueBy(time); due != null; due = model.firstDueBy(time)) {
                moveTo(due.deadline - 1);
                compare();
                moveTo(due.deadline);
                model.end(due, Reason.TIMEOUT);
                compare();
            }
            moveTo(time);
        }

        private void moveTo(long time) {
            timer.advance(time - model.now);
            model.now = time;
        }

        /** Inside one of the three latest calls that have started, so that several often want one loan. */
        private void callInside(int number, Options options) {
            List<Call> started =
                    model.seen(state -> state == State.RUNNING || (number > 11 && state == State.FINISHED));
            if (started.isEmpty()) {
                return;
            }
            Call outer = started.get(Math.max(0, started.size() - 1 - number % 3));
            switch (number % 5) {
                case 0, 1 -> callAsync(outer, options);
                case 2, 3 -> acquireAsync(outer, options);
                default -> tryAcquire(outer, options);
            }
        }

        private RealCall arrive(Call outer, Options options, Patience patience) {
            RealCall call = new RealCall();
            calls.put(model.arriveInside(outer, options, patience), call);
            return call;
        }

        private CallScope scopeOf(Call outer) {
            return outer == null ? CallScope.empty() : calls.get(outer).scope;
        }

        private void callAsync(Call outer, Options options) {
            RealCall call = arrive(outer, options, Patience.WAITS);
            call.future = under(options).within(scopeOf(outer)).callAsync(call::start, call::reject);
        }

        @SuppressWarnings("FutureReturnValueIgnored") // What it does shows in the call's state.
        private void acquireAsync(Call outer, Options options) {
            RealCall call = arrive(outer, options, Patience.WAITS);
            CompletableFuture<Permit> acquired =
                    under(options).within(scopeOf(outer)).acquireAsync();
            call.future = acquired;
            acquired.whenComplete((permit, failure) -> {
                if (permit != null) {
                    call.hold(permit, scopeOf(outer));
                } else if (failure instanceof CallRejectedException rejected) {
                    call.reject(rejected.rejection());
                }
            });
        }

        private void tryAcquire(Call outer, Options options) {
            RealCall call = arrive(outer, options, Patience.NEVER_WAITS);
            under(options)
                    .within(scopeOf(outer))
                    .tryAcquire()
                    .ifPresentOrElse(
                            permit -> call.hold(permit, scopeOf(outer)), () -> call.state = lastRejection.reason());
        }

        /** On an interrupted thread, so that the one thread of this test never has to wait. */
        private void nestedCalls(Options ofOuter, Options ofInner) {
            Call outer = model.arrive(ofOuter, Patience.INTERRUPTED);
            RealCall realOuter = new RealCall();
            RealCall realInner = new RealCall();
            calls.put(outer, realOuter);
            if (outer.state == State.RUNNING) {
                Call inner = model.arriveInside(outer, ofInner, Patience.INTERRUPTED);
                calls.put(inner, realInner);
                if (inner.seen() == State.RUNNING) {
                    model.finish(inner);
                }
                model.finish(outer);
            }
            Thread.currentThread().interrupt();
            realOuter.run(under(ofOuter, true), () -> realInner.run(under(ofInner), () -> {}));
            assertThat(Thread.interrupted()).isTrue();
        }

        private void finish(Call call) {
            model.finish(call);
            calls.get(call).finish();
        }

        private void cancel(Call call) {
            model.cancel(call);
            if (calls.get(call).future.cancel(false)) {
                calls.get(call).state = State.CANCELLED;
            }
        }

        private void withOne(State state, int number, Consumer<Call> action) {
            List<Call> candidates = model.seen(state::equals);
            if (!candidates.isEmpty()) {
                action.accept(candidates.get(number % candidates.size()));
            }
        }

        private void compare() {
            resume.runAll();
            model.resume();
            assertEquals(
                    calls.keySet().stream().map(Call::seen).toList(),
                    calls.values().stream().map(call -> call.state).toList());
            LimiterStats stats = limiter.stats();
            assertEquals(model.running(), stats.running(), "running");
            assertEquals(model.peak, stats.peakRunning(), "peak");
            // A store's refusal is set against the queue's places, where the model sets permits against them.
            if (!setup.inStore()) {
                assertEquals(model.wouldReject, stats.wouldReject(), "would reject");
            }
            // Rejected calls are also counted under their priority.
            Map<Enum<?>, Long> counts = new HashMap<>();
            for (Call call : model.calls) {
                // A place in a share is not counted as admitted.
                boolean admitted = call.state == State.RUNNING || call.state == State.FINISHED;
                counts.merge(call.state, call.keyOnly && admitted ? 0L : 1L, Long::sum);
                counts.merge(call.priority, call.state instanceof Reason ? 1L : 0L, Long::sum);
            }
            ToLongFunction<Enum<?>> count = kind -> counts.getOrDefault(kind, 0L);
            assertEquals(count.applyAsLong(State.WAITING), stats.waiting(), "waiting");
            assertEquals(count.applyAsLong(State.CANCELLED), stats.cancelled(), "cancelled");
            assertEquals(
                    count.applyAsLong(State.FINISHED), stats.admitted() - count.applyAsLong(State.RUNNING), "finished");
            for (Reason reason : Reason.values()) {
                assertEquals(count.applyAsLong(reason), stats.rejected(reason), reason.name());
            }
            for (Priority priority : Priority.values()) {
                assertEquals(count.applyAsLong(priority), stats.rejected(priority), priority.name());
            }
            assertEquals(
                    model.all(State.RUNNING).stream()
                            .filter(call -> call.tracked)
                            .map(call -> call.admittedAt)
                            .sorted()
                            .toList(),
                    limiter.holders().stream()
                            .map(holder -> model.now - holder.heldFor().toNanos())
                            .toList(),
                    "since when the holders hold");
        }

        private Limiter under(Options options) {
            return under(options, false);
        }

        private Limiter under(Options options, boolean onThread) {
            // With no priority of its own, a blocking call takes the shortest path.
            boolean inherits = options.priority() == NORMAL && onThread;
            Limiter view = (inherits ? limiter : limiter.withPriority(options.priority())).withWeight(options.weight());
            view = options.key() == null ? view : view.forKey(options.key());
            return options.maxWait() == null ? view : view.withMaxWait(Duration.ofNanos(options.maxWait()));
        }

        private static String key(int number) {
            return Arrays.asList(null, "a", "b", "c").get(number % 4);
        }
    }
}
