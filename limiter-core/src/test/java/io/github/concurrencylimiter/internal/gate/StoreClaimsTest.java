package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.spi.Claim;
import io.github.concurrencylimiter.spi.PermitStore;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.ManualTimer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The gate's side of a store, claim by claim. The test gives each answer. */
@SuppressWarnings("FutureReturnValueIgnored") // Every call is kept, and ended after the test.
class StoreClaimsTest {

    private final ManualTimer time = new ManualTimer();
    private final ScriptedStore store = new ScriptedStore();
    private final List<CompletableFuture<Permit>> calls = new ArrayList<>();
    private ConcurrencyLimiter limiter;

    @AfterEach
    void nothingLeaked() {
        calls.forEach(call -> call.cancel(false));
        calls.forEach(call -> call.thenAccept(Permit::close));
        eventually().untilAsserted(() -> {
            store.grantAll();
            assertThat(store.unreleased).hasValue(0);
        });
        Leaks.assertIdle(limiter::stats);
    }

    /** With a limit of 0, so that calls wait without having asked. */
    private void startShut(ConcurrencyLimiter.Builder builder) {
        start(builder);
        limiter.setMaxConcurrent(0);
    }

    private void start(ConcurrencyLimiter.Builder builder) {
        limiter = time.timing(builder).permitStore(store).build();
    }

    private CompletableFuture<Permit> call(Limiter view) {
        CompletableFuture<Permit> call = view.acquireAsync();
        calls.add(call);
        return call;
    }

    private void callUnder(String keys) {
        Stream.of(keys.split(" ")).forEach(key -> call(limiter.forKey(key)));
    }

    private static ConcurrencyLimiter.Builder keyed(int limit, int share) {
        return limiter(limit, 100).maxConcurrentPerKey(share).queueSizePerKey(100);
    }

    @ParameterizedTest
    @CsvSource({"1000, 1, 250", "4, 1, 3", "100, 96, 4"})
    void waitersClaimAllThatIsFreeAtOnceUpToABound(int limit, int runningEverywhere, int expected) {
        startShut(limiter(1, 300));
        IntStream.range(0, 300).forEach(unused -> call(limiter));
        limiter.setMaxConcurrent(limit);

        store.limiter.onCounted(runningEverywhere);
        store.grant();

        assertThat(store.underWay).hasSize(expected);
    }

    @Test
    void fullStoreIsNotAskedAgainUntilAHintOrAPoll() {
        start(limiter(100, 100));
        IntStream.range(0, 50).forEach(unused -> store.limiter.onPermitFreed());
        IntStream.range(0, 20).forEach(unused -> call(limiter));

        // One more for all the hints that came while nobody waited.
        assertThat(store.answerAll(Claim.full())).isEqualTo(21);
        store.limiter.onPermitFreed();
        assertThat(store.answerAll(Claim.full())).isOne();
        store.poll();
        assertThat(store.answerAll(Claim.full())).isOne();
    }

    @ParameterizedTest
    @CsvSource({"FAIR, a a a b c", "NEWEST_FIRST, c b a a a", "ROUND_ROBIN, b c a b a"})
    void claimsGoOutInTheQueuesOrder(QueueOrder order, String expected) {
        startShut(keyed(1, 5).queueOrder(order));
        callUnder("a a a a b c b");
        limiter.setMaxConcurrent(6);

        store.grant();

        assertThat(store.keys()).isEqualTo(expected);
    }

    @Test
    void claimsFollowPrioritiesAcrossKeysAndKeepToEachShare() {
        startShut(keyed(1, 2));
        call(limiter.forKey("first").withPriority(Priority.HIGH));
        call(limiter.forKey("a").withPriority(Priority.LOW));
        call(limiter.forKey("a").withPriority(Priority.LOW));
        call(limiter.forKey("b"));
        call(limiter.forKey("a").withPriority(Priority.HIGH));
        limiter.setMaxConcurrent(100);

        store.grant();

        assertThat(store.keys()).isEqualTo("a b a");
    }

    @Test
    void grantOfAWaiterThatTimedOutGoesToTheNext() {
        startShut(limiter(1, 2));
        CompletableFuture<Permit> hasty = call(limiter.withMaxWait(Duration.ofNanos(1)));
        CompletableFuture<Permit> next = call(limiter);
        limiter.setMaxConcurrent(1);
        time.advance(1);
        assertThat(rejectionOf(hasty).reason()).isEqualTo(Reason.TIMEOUT);

        store.grant();

        resultOf(next);
    }

    @Test
    void grantGoesToAHigherPriorityThatCameDuringTheRoundTrip() {
        startShut(limiter(1, 2));
        CompletableFuture<Permit> low = call(limiter.withPriority(Priority.LOW));
        limiter.setMaxConcurrent(1);
        CompletableFuture<Permit> high = call(limiter.withPriority(Priority.HIGH));

        store.grant();

        resultOf(high);
        assertThat(low).isNotDone();
    }

    @Test
    void newcomersGrantGoesToOneWhoWasRefusedJustBefore() {
        start(limiter(2, 2));
        store.limiter.onCounted(2);
        CompletableFuture<Permit> earlier = call(limiter);
        CompletableFuture<Permit> later = call(limiter);
        store.answer(Claim.full());
        ScriptedStore.Question ofTheLater = store.underWay.remove();
        store.answerAll(Claim.full());

        ofTheLater.answer().complete(store.newGrant());

        resultOf(earlier);
        assertThat(later).isNotDone();
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void waiterWhoseGrantNobodyElseCouldUseAwaitsItsAnswer(boolean granted) {
        startShut(keyed(1, 1));
        CompletableFuture<Permit> alone = call(limiter.forKey("a").withMaxWait(Duration.ofNanos(1)));
        limiter.setMaxConcurrent(1);
        time.advance(1);

        store.answer(granted ? store.newGrant() : Claim.full());

        if (granted) {
            resultOf(alone);
        } else {
            assertThat(rejectionOf(alone).reason()).isEqualTo(Reason.TIMEOUT);
        }
    }

    @Test
    void overdueWaiterThatIsOvertakenWaitsNoLonger() {
        startShut(keyed(1, 2));
        CompletableFuture<Permit> overdue = call(limiter.forKey("a").withMaxWait(Duration.ofNanos(1)));
        limiter.setMaxConcurrent(2);
        store.limiter.onCounted(1);
        time.advance(1);
        CompletableFuture<Permit> high = call(limiter.forKey("a").withPriority(Priority.HIGH));
        store.limiter.onPermitFreed();
        assertThat(store.keys()).isEqualTo("a a");

        store.grant();

        resultOf(high);
        assertThat(rejectionOf(overdue).reason()).isEqualTo(Reason.TIMEOUT);
    }

    @ParameterizedTest
    @CsvSource({"1, 3", "98, 2"})
    void newcomerPassesAFullQueueWhosePermitsAreOnTheirWayIfOneIsLeftForIt(int runningEverywhere, int claims) {
        startShut(limiter(1, 3));
        IntStream.range(0, 3).forEach(unused -> call(limiter));
        limiter.setMaxConcurrent(100);
        store.limiter.onCounted(runningEverywhere);
        store.grant();
        limiter.setQueueSize(2);

        call(limiter);

        assertThat(store.underWay).hasSize(claims);
        assertThat(limiter.stats().rejected()).isEqualTo(3 - claims);
    }

    @Test
    void fullKeyIsAskedForAgainOnlyOnAHintThatNamesIt() {
        start(keyed(1_000, 1));
        IntStream.range(0, 200).forEach(key -> call(limiter.forKey(key % 100)));
        store.answerAll(Claim.keyFull());

        store.poll();
        store.limiter.onPermitFreed();
        assertThat(store.underWay).isEmpty();
        store.limiter.onShareFreed("77");
        assertThat(store.keys()).isEqualTo("77");
    }

    @Test
    void hintForAKeySendsNoClaimWhileEveryPermitIsTaken() {
        start(keyed(5, 1));
        callUnder("a b");
        store.answer(Claim.keyFull());
        store.answerAll(Claim.full());

        store.limiter.onShareFreed("a");
        assertThat(store.underWay).isEmpty();

        store.limiter.onPermitFreed();
        assertThat(store.keys()).isEqualTo("a");
    }

    @Test
    void hintThatOvertakesARefusalIsNotLost() {
        start(keyed(5, 1));
        callUnder("a");

        store.limiter.onShareFreed("a");
        store.answer(Claim.keyFull());

        assertThat(store.keys()).isEqualTo("a");
    }

    @Test
    void keysOwnReleaseMakesItsWaiterAskAtOnce() {
        start(keyed(5, 2));
        callUnder("a a");
        store.grant();
        store.answer(Claim.keyFull());

        resultOf(calls.get(0)).close();

        assertThat(store.keys()).isEqualTo("a");
    }

    @Test
    void oneFailureRejectsOnlyTheWaiterThatAsked() {
        startShut(limiter(1, 100));
        IntStream.range(0, 20).forEach(unused -> call(limiter));
        limiter.setMaxConcurrent(100);

        store.answer(Claim.unavailable());

        assertThat(rejectionOf(calls.get(0)).reason()).isEqualTo(Reason.UNAVAILABLE);
        assertThat(limiter.stats().waiting()).isEqualTo(19);
        assertThat(store.underWay).hasSize(1);
    }

    @Test
    void closedStoreRejectsWaitersLaterCallsAndOneThatItHadJustRefused() {
        start(limiter(1, 1));
        call(limiter);
        call(limiter);

        store.limiter.onClosed();
        store.answer(Claim.full());
        call(limiter);

        assertThat(calls).map(call -> rejectionOf(call).reason()).containsOnly(Reason.UNAVAILABLE);
    }

    @Test
    void grantForALightWaiterDoesNotPassAHeavyOneThatWasRefused() {
        startShut(limiter(1, 5));
        CompletableFuture<Permit> light = call(limiter);
        CompletableFuture<Permit> heavy = call(limiter.withWeight(4));
        CompletableFuture<Permit> behind = call(limiter);
        limiter.setMaxConcurrent(6);
        store.limiter.onCounted(1);
        store.grant();
        assertThat(store.permits()).containsExactly(4, 1);

        store.limiter.onCounted(6);
        store.answer(Claim.full());
        store.grant();

        resultOf(light);
        assertThat(List.of(heavy, behind)).noneMatch(CompletableFuture::isDone);
        assertThat(store.unreleased).hasValue(1);
        assertThat(store.permits()).containsExactly(4);
    }

    @Test
    void noClaimFollowsAHeavyOneUnlessThereSeemsToBeRoomForBoth() {
        startShut(keyed(1, 4));
        call(limiter.forKey("a").withWeight(4));
        call(limiter.forKey("b"));
        store.limiter.onCounted(2);
        limiter.setMaxConcurrent(6);

        store.limiter.onPermitFreed();
        assertThat(store.permits()).containsExactly(4);

        store.limiter.onCounted(1);
        store.limiter.onPermitFreed();
        assertThat(store.permits()).containsExactly(4, 1);
    }

    @Test
    void underNewestFirstAGrantThatDoesNotSuitTheNewestGoesToTheCallThatAsked() {
        startShut(limiter(1, 5).queueOrder(QueueOrder.NEWEST_FIRST));
        CompletableFuture<Permit> asker = call(limiter.withWeight(2));
        limiter.setMaxConcurrent(3);
        CompletableFuture<Permit> newest = call(limiter.withWeight(3));

        store.grant();

        resultOf(asker);
        assertThat(newest).isNotDone();
    }

    @Test
    void waiterWhoseSuccessorHasAnotherWeightAwaitsItsAnswer() {
        startShut(limiter(1, 5));
        CompletableFuture<Permit> hasty = call(limiter.withMaxWait(Duration.ofNanos(1)));
        call(limiter.withWeight(2));
        limiter.setMaxConcurrent(2);
        time.advance(1);

        store.grant();

        resultOf(hasty);
    }

    @ParameterizedTest
    @CsvSource({"3, true", "4, false"})
    void grantForAHighCallThatLeftGoesToALowOneOnlyIfItIsNoReserve(int runningEverywhere, boolean passedOn) {
        startShut(limiter(4, 5).reserve(Priority.HIGH, 1));
        CompletableFuture<Permit> high = call(limiter.withPriority(Priority.HIGH));
        CompletableFuture<Permit> low = call(limiter.withPriority(Priority.LOW));
        limiter.setMaxConcurrent(4);
        high.cancel(false);

        store.limiter.onCounted(runningEverywhere);
        store.grant();

        assertThat(limiter.stats().running()).isEqualTo(passedOn ? 1 : 0);
        assertThat(store.unreleased).hasValue(passedOn ? 1 : 0);
        low.cancel(false);
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void highCallThatMayNotWaitAsksForTheReserveWhateverLowCallsWait(boolean theirClaimIsUnderWay) {
        start(limiter(4, 5).reserve(Priority.HIGH, 1));
        store.limiter.onCounted(3);
        call(limiter.withPriority(Priority.LOW));
        store.answerAll(Claim.full());
        if (theirClaimIsUnderWay) {
            store.poll();
        }

        call(limiter.withPriority(Priority.HIGH).withMaxWait(Duration.ZERO));

        assertThat(store.underWay)
                .map(question ->
                        question.request().limit() + "+" + question.request().withheld())
                .isEqualTo(theirClaimIsUnderWay ? List.of("3+1", "4+0") : List.of("4+0"));
    }

    @Test
    void lightWaiterAsksAtOnceWhenTheHeavyOneThatWasRefusedLeaves() {
        start(limiter(6, 5));
        CompletableFuture<Permit> heavy = call(limiter.withWeight(4));
        store.answerAll(Claim.full());
        call(limiter);
        assertThat(store.underWay).isEmpty();

        heavy.cancel(false);

        assertThat(store.permits()).containsExactly(1);
    }

    @Test
    void callTakesAtMostAThousandPermitsOfAStore() {
        start(limiter(1_001, 0));

        assertThatIllegalArgumentException()
                .isThrownBy(limiter.withWeight(5_000)::acquire)
                .withMessageContainingAll("at most 1000 permits", "would take 1001");

        limiter.setMaxConcurrent(1_000);
        call(limiter.withWeight(5_000));
        assertThat(store.permits()).containsExactly(1_000);
    }

    @Test
    void callWithAKeyTakesAtMostAThousandToo() {
        start(limiter(5_000, 0).maxConcurrentPerKey(1_001));

        assertThat(limiter.forKey("acme").withWeight(5_000).acquireAsync())
                .failsWithin(Duration.ZERO)
                .withThrowableThat()
                .withMessageContainingAll("at most 1000 permits", "would take 1001");

        limiter.setMaxConcurrentPerKey(1_000);
        call(limiter.forKey("acme").withWeight(5_000));
        assertThat(store.permits()).containsExactly(1_000);
    }

    @Test
    void waiterTakesNoMoreThanThatWhenTheLimitIsRaised() {
        startShut(limiter(1, 1));
        CompletableFuture<Permit> heavy = call(limiter.withWeight(5_000));

        limiter.setMaxConcurrent(10_000);

        assertThat(store.permits()).containsExactly(1_000);
        store.grant();
        resultOf(heavy);
        assertThat(limiter.stats().running()).isEqualTo(1_000);
    }

    @Test
    void underObserveOnlyNoMoreCallsAwaitAnAnswerThanTheLimitAndTheQueueWouldHold() {
        start(limiter(2, 3).observeOnly(true));

        IntStream.range(0, 20).forEach(unused -> call(limiter));

        assertThat(store.underWay).hasSize(5);
        assertThat(limiter.stats().running()).isEqualTo(15);
        assertThat(limiter.stats().wouldReject()).isEqualTo(15);
        store.grantAll();
        call(limiter);
        assertThat(store.underWay).hasSize(1);
    }

    private static final class ScriptedStore implements PermitStore {

        record Question(Request request, CompletableFuture<Claim> answer) {}

        final Queue<Question> underWay = new ConcurrentLinkedQueue<>();
        final AtomicInteger unreleased = new AtomicInteger();
        final Queue<Runnable> polls = new ConcurrentLinkedQueue<>();
        Listener limiter;

        void poll() {
            assertThat(polls).hasSize(1);
            polls.remove().run();
        }

        void answer(Claim claim) {
            underWay.remove().answer().complete(claim);
        }

        /** Also answers the claims that follow from these answers, and tells how many there were in all. */
        int answerAll(Claim refusal) {
            int answered = 0;
            for (; !underWay.isEmpty() && answered < 10_000; answered++) {
                answer(refusal);
            }
            return answered;
        }

        Claim newGrant() {
            unreleased.incrementAndGet();
            return Claim.granted(unreleased::decrementAndGet);
        }

        void grant() {
            answer(newGrant());
        }

        void grantAll() {
            while (!underWay.isEmpty()) {
                grant();
            }
        }

        List<Integer> permits() {
            return underWay.stream().map(claim -> claim.request().permits()).toList();
        }

        /** Those of the claims under way, in the order in which they were sent. */
        String keys() {
            return String.join(
                    " ", underWay.stream().map(claim -> claim.request().key()).toList());
        }

        @Override
        public CompletionStage<Claim> claim(Request request) {
            Question question = new Question(request, new CompletableFuture<>());
            underWay.add(question);
            return question.answer();
        }

        @Override
        public void pollLater(Runnable poll) {
            polls.add(poll);
        }

        @Override
        public void connect(Listener limiter) {
            this.limiter = limiter;
        }

        @Override
        public void nobodyWaits(String key) {}

        @Override
        public CompletionStage<?> changeLimit(int configured, int limit) {
            return CompletableFuture.failedStage(new UnsupportedOperationException("This store keeps no limit"));
        }

        @Override
        public int limitInForce(int configured) {
            return configured;
        }

        @Override
        public String keyOf(Object key) {
            return key.toString();
        }
    }
}
