package io.github.concurrencylimiter.internal.call;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.concurrencylimiter.Holder;
import io.github.concurrencylimiter.LimiterListener;
import io.github.concurrencylimiter.testing.EveryKindOfCall;
import io.github.concurrencylimiter.testing.ManualTimer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** The list of the calls that hold permits. */
class HoldersTest extends EveryKindOfCall {

    private final ManualTimer timer = new ManualTimer();

    @Test
    void listsRunningCallsOldestFirstWithTheirAgesAndOrigins() {
        build(timer.timing(limiter(5, 1)).maxConcurrentPerKey(5).trackHolders(true));
        start(limiter.withOrigin("export").withWeight(3), "export");
        timer.advance(10);
        start(limiter.forKey("secret"), "keyed");
        timer.advance(5);
        start(limiter.withOrigin("search"), "search", "waits", "refused");

        assertThat(limiter.holders())
                .extracting(Holder::origin, holder -> holder.heldFor().toNanos())
                .containsExactly(tuple("export", 15L), tuple(null, 5L), tuple("search", 0L));
        assertThat(limiter.holders().toString()).doesNotContain("secret");
    }

    @Test
    void waiterIsListedFromItsAdmissionUnderItsCallersThread() {
        build(timer.timing(limiter(1, 1)).trackHolders(true));
        start(limiter, "first", "waited");
        timer.advance(100);

        finish("first");
        timer.advance(7);

        assertThat(limiter.holders())
                .extracting(Holder::thread, Holder::heldFor)
                .containsExactly(tuple(threadOf("waited"), Duration.ofNanos(7)));
    }

    @Test
    void trackingListsOnlyCallsAdmittedWhileItIsOn() {
        build(limiter(5, 0));
        startNamed("before");
        assertThat(limiter.holders()).isEmpty();

        limiter.setTrackHolders(true);
        startNamed("during");
        assertThat(limiter.holders()).extracting(Holder::origin).containsExactly("during");

        limiter.setTrackHolders(false);
        assertThat(limiter.holders()).isEmpty();

        limiter.setTrackHolders(true);
        startNamed("again");
        finish("before", "during");
        assertThat(limiter.holders()).extracting(Holder::origin).containsExactly("again");
    }

    @Test
    void listenersHearOnceHowLongATrackedCallHeldItsPermits() {
        build(timer.timing(limiter(2, 0)).trackHolders(true));
        List<Duration> heard = new CopyOnWriteArrayList<>();
        limiter.addListener(new LimiterListener() {
            @Override
            public void onPermitReturned(String limiterName, Duration held) {
                heard.add(held);
            }
        });
        start(limiter.withWeight(2), "heavy", "refused");
        timer.advance(42);

        finish("heavy");

        assertThat(heard).containsExactly(Duration.ofNanos(42));
    }

    @Test
    void originIsCutToTwoHundredCharacters() {
        build(limiter(1, 0).trackHolders(true));

        startNamed("x".repeat(10_000));

        assertThat(limiter.holders()).extracting(Holder::origin).containsExactly("x".repeat(200));
    }

    private void startNamed(String name) {
        start(limiter.withOrigin(name), name);
    }
}
