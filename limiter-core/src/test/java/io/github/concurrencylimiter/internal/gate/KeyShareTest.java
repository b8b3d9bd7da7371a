package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.Priority.HIGH;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.EveryKindOfCall;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Keys with shares of their own. */
class KeyShareTest extends EveryKindOfCall {

    private final Map<Object, Integer> shares = new ConcurrentHashMap<>();

    @Test
    void keyHasItsOwnShareOrElseTheUsualOne() {
        shares.put("gold", 3);
        build(limiter(10, 0).maxConcurrentPerKey(1).keyShare(shares::get));

        start(limiter.forKey("gold"), "gold 1", "gold 2", "gold 3", "gold 4");
        start(limiter.forKey("plain"), "plain 1", "plain 2");
        start(limiter, "no key 1", "no key 2");

        assertThat(rejected(Reason.KEY_FULL)).containsExactly("gold 4", "plain 2");
    }

    @Test
    void zeroRefusesTheKeyThoughItCouldWait() {
        shares.put("banned", 0);
        build(limiter(10, 10).maxConcurrentPerKey(1).queueSizePerKey(5).keyShare(shares::get));

        start(limiter.forKey("banned").withPriority(HIGH), "banned");

        assertThat(rejected(Reason.KEY_FULL)).containsExactly("banned");
    }

    @Test
    void largerShareAdmitsTheKeysWaitersBeforeTheCallThatBroughtIt() {
        build(limiter(10, 10).maxConcurrentPerKey(1).keyShare(shares::get));
        start(limiter.forKey("a"), "first", "waited");

        shares.put("a", 2);
        start(limiter.forKey("a"), "newcomer");

        assertThat(running()).containsExactly("first", "waited");
        assertThat(waiting()).containsExactly("newcomer");
    }

    @Test
    void smallerShareHoldsForEarlierWaitersAndLetsRunningCallsFinish() {
        shares.put("a", 2);
        build(limiter(10, 10).maxConcurrentPerKey(1).queueSizePerKey(5).keyShare(shares::get));
        start(limiter.forKey("a"), "running 1", "running 2", "waited");

        shares.remove("a");
        start(limiter.forKey("a"), "newcomer");
        finish("running 1");

        assertThat(finishOneByOne()).containsExactly("running 2", "waited", "newcomer");
    }

    @Test
    void isAskedOnceForEachCallAndOutsideAnyLock() {
        List<Object> asked = new CopyOnWriteArrayList<>();
        build(limiter(1, 1).maxConcurrentPerKey(1).keyShare(key -> {
            asked.add(key);
            // Another thread could not read the stats while this one held the lock.
            return Caller.start(() -> limiter.stats().limit()).get();
        }));
        Limiter view = limiter.forKey(7);

        start(view, "first", "second");
        start(limiter, "no key");
        finishOneByOne();

        assertThat(asked).containsExactly(7, 7);
    }
}
