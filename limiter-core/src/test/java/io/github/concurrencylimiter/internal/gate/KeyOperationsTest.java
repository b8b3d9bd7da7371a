package io.github.concurrencylimiter.internal.gate;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.KeyUsage;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.testing.Leaks;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Finding the key that fills a limiter, and changing its share. */
class KeyOperationsTest {

    private final List<CompletableFuture<Permit>> calls = new ArrayList<>();

    @Test
    void topKeysGivesTheKeysWithTheMostCallsFirstAndForgetsThoseThatEnd() {
        ConcurrencyLimiter limiter = limiter(20, 9).maxConcurrentPerKey(4).build();
        start(limiter.forKey("one"), 1);
        start(limiter.forKey("noisy"), 7);
        start(limiter.forKey(42).withWeight(3), 1);
        start(limiter.forKey("two"), 2);
        start(limiter, 5);

        assertThat(limiter.topKeys(2)).containsExactly(new KeyUsage("noisy", 4, 3), new KeyUsage(42, 3, 0));
        assertThat(limiter.topKeys(Integer.MAX_VALUE))
                .extracting(KeyUsage::key)
                .containsExactly("noisy", 42, "two", "one");
        assertThat(limiter.topKeys(0)).isEmpty();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> limiter.topKeys(-1))
                .withMessageContaining("-1");

        endAll(limiter);
    }

    @Test
    void topKeysAgreesWithACountAsCallsComeAndGo() {
        ConcurrencyLimiter limiter =
                limiter(9_999, 0).maxConcurrentPerKey(9_999).build();
        Random random = new Random(7);
        Map<Object, Deque<Permit>> held = new HashMap<>();
        for (int step = 0; step < 3_000; step++) {
            Integer key = random.nextInt(30);
            Deque<Permit> ofKey = held.computeIfAbsent(key, unused -> new ArrayDeque<>());
            if (ofKey.isEmpty() || random.nextInt(5) < 2) {
                ofKey.add(limiter.forKey(key).acquire());
            } else {
                ofKey.remove().close();
            }
            int n = random.nextInt(35);

            List<KeyUsage> top = limiter.topKeys(n);

            assertThat(top)
                    .allMatch(usage -> held.get(usage.key()).size() == usage.running())
                    .doesNotHaveDuplicates();
            assertThat(top.stream().map(KeyUsage::running).toList())
                    .isEqualTo(held.values().stream()
                            .map(Deque::size)
                            .filter(size -> size > 0)
                            .sorted(Comparator.reverseOrder())
                            .limit(n)
                            .toList());
        }
        held.values().forEach(permits -> permits.forEach(Permit::close));
        endAll(limiter);
    }

    @Test
    void busiestKeyIsFoundWhileOthersComeAndGo() throws Exception {
        ConcurrencyLimiter limiter = limiter(100, 0).maxConcurrentPerKey(8).build();
        start(limiter.forKey("noisy"), 8);
        ExecutorService threads = Executors.newFixedThreadPool(4);
        List<Future<?>> churn = new ArrayList<>();
        for (int thread = 0; thread < 4; thread++) {
            churn.add(threads.submit(() -> IntStream.range(0, 5_000)
                    .forEach(key -> limiter.forKey(key % 50).withWeight(2).run(() -> {}))));
        }
        threads.shutdown();
        do {
            assertThat(limiter.topKeys(8)).contains(new KeyUsage("noisy", 8, 0)).allMatch(usage -> usage.running() > 0);
        } while (!threads.isTerminated());

        for (Future<?> each : churn) {
            each.get();
        }
        endAll(limiter);
    }

    @Test
    void keyThatHadSeveralCallsIsNotKeptOnceTheyEnd() {
        ConcurrencyLimiter limiter = limiter(4, 0).maxConcurrentPerKey(4).build();
        Object key = new Object();
        WeakReference<Object> weak = new WeakReference<>(key);
        start(limiter.forKey(key), 2);
        key = null;
        endAll(limiter);

        await().until(() -> {
            System.gc();
            return weak.get() == null;
        });
        Leaks.assertNone(limiter);
    }

    @Test
    void largerShareAdmitsWaitersAndASmallerOneLetsCallsFinish() {
        ConcurrencyLimiter limiter =
                limiter(20, 9).maxConcurrentPerKey(2).queueSizePerKey(9).build();
        start(limiter.forKey("a"), 5);

        limiter.setMaxConcurrentPerKey(4);
        assertThat(limiter.topKeys(1)).containsExactly(new KeyUsage("a", 4, 1));

        limiter.setMaxConcurrentPerKey(1);
        calls.remove(0).join().close();
        assertThat(limiter.topKeys(1)).containsExactly(new KeyUsage("a", 3, 1));
        assertThat(limiter.settings().maxConcurrentPerKey()).hasValue(1);
        Leaks.assertRoomFor(1, limiter.forKey("b"));
        endAll(limiter);
    }

    @Test
    void keyWithItsOwnShareKeepsIt() {
        ConcurrencyLimiter limiter = limiter(20, 9)
                .maxConcurrentPerKey(1)
                .keyShare(key -> key.equals("own") ? 1 : null)
                .build();
        start(limiter.forKey("own"), 2);
        start(limiter.forKey("usual"), 2);

        limiter.setMaxConcurrentPerKey(5);

        assertThat(limiter.topKeys(2))
                .containsExactlyInAnyOrder(new KeyUsage("own", 1, 1), new KeyUsage("usual", 2, 0));
        endAll(limiter);
    }

    @Test
    void callThatArrivesDuringTheChangeDoesNotBringTheOldShareBack() {
        AtomicReference<Runnable> whileAsked = new AtomicReference<>(() -> {});
        ConcurrencyLimiter limiter = limiter(20, 9)
                .maxConcurrentPerKey(1)
                .keyShare(key -> {
                    whileAsked.get().run();
                    return null;
                })
                .build();
        start(limiter.forKey("a"), 1);

        whileAsked.set(() -> limiter.setMaxConcurrentPerKey(2));
        start(limiter.forKey("a"), 1);

        assertThat(limiter.topKeys(1)).containsExactly(new KeyUsage("a", 2, 0));
        endAll(limiter);
    }

    @Test
    void shareCanNeitherComeNorGoWhileALimiterRuns() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> limiter(4, 0).build().setMaxConcurrentPerKey(2))
                .withMessageContaining("only if it was set from the start");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> limiter(4, 0).maxConcurrentPerKey(2).build().setMaxConcurrentPerKey(0))
                .withMessageContaining("maxConcurrentPerKey must be at least 1");
    }

    @Test
    void rejectionHasTheKeyButNeitherShowsNorSerializesIt() throws Exception {
        ConcurrencyLimiter limiter = limiter(0, 0).maxConcurrentPerKey(1).build();
        Rejection keyed = limiter.forKey("hunter2").call(() -> null, rejection -> rejection);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(new CallRejectedException(keyed));
        }

        assertThat(keyed.key()).contains("hunter2");
        assertThat(keyed.toString() + bytes.toString(StandardCharsets.ISO_8859_1))
                .doesNotContain("hunter2");
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
            assertThat(((CallRejectedException) in.readObject()).rejection().key())
                    .isEmpty();
        }
        assertThat(limiter.call(() -> Optional.<Object>of("ran"), Rejection::key))
                .isEmpty();
    }

    private void start(Limiter limiter, int times) {
        for (int i = 0; i < times; i++) {
            calls.add(limiter.acquireAsync());
        }
    }

    private void endAll(ConcurrencyLimiter limiter) {
        calls.forEach(call -> resultOf(call).close());
        calls.clear();
        assertThat(limiter.topKeys(9)).isEmpty();
        Leaks.assertNone(limiter);
    }
}
