package io.github.concurrencylimiter.testing;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.concurrencylimiter.spi.Claim;
import io.github.concurrencylimiter.spi.PermitStore;
import io.github.concurrencylimiter.spi.PermitStore.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** The permits that several limiters share, each through a store of its own, as several JVMs would. */
public final class InMemoryPermits {

    private final List<PermitStore.Listener> limiters = new CopyOnWriteArrayList<>();
    private final List<String> keys = new ArrayList<>();
    private final AtomicInteger unreleased = new AtomicInteger();
    private int taken;

    /** A store that answers before {@code claim} returns. */
    public PermitStore store() {
        return store(Runnable::run);
    }

    /** A store whose round trips take place on this executor. It never polls, so a hint that is lost shows. */
    public PermitStore store(Executor network) {
        return new Store(request -> CompletableFuture.supplyAsync(() -> claim(request), network), limiters, poll -> {});
    }

    /** A store that is never told of another's release. */
    public PermitStore storeWithoutHints() {
        return answering(request -> CompletableFuture.completedFuture(claim(request)));
    }

    public static PermitStore answering(Function<Request, CompletionStage<Claim>> answers) {
        return new Store(answers, new CopyOnWriteArrayList<>(), CompletableFuture.delayedExecutor(20, MILLISECONDS));
    }

    /** Grants less releases, which a double release makes negative. */
    public int unreleased() {
        return unreleased.get();
    }

    private synchronized Claim claim(Request request) {
        String key = request.key();
        int permits = request.keyOnly() ? 0 : request.permits();
        if (key != null && Collections.frequency(keys, key) + request.permits() > request.limitPerKey()) {
            return Claim.keyFull();
        }
        if (permits > 0 && taken + permits > request.limit()) {
            return Claim.full();
        }
        taken += permits;
        keys.addAll(Collections.nCopies(request.permits(), key));
        unreleased.incrementAndGet();
        return Claim.granted(() -> {
            release(permits, key, request.permits());
            for (PermitStore.Listener limiter : limiters) {
                if (key != null) {
                    limiter.onShareFreed(key);
                }
                limiter.onPermitFreed();
            }
        });
    }

    private synchronized void release(int permits, String key, int ofShare) {
        taken -= permits;
        Collections.nCopies(ofShare, key).forEach(keys::remove);
        unreleased.decrementAndGet();
    }

    public record Store(Function<Request, CompletionStage<Claim>> answers, List<Listener> limiters, Executor polls)
            implements PermitStore {

        @Override
        public void connect(Listener limiter) {
            limiters.add(limiter);
        }

        @Override
        public CompletionStage<Claim> claim(Request request) {
            CompletionStage<Claim> answer = answers.apply(request);
            if (answer != null) {
                answer.thenAccept(claim -> {
                    if (claim == Claim.keyFull()) {
                        pollLater(() -> limiters.forEach(limiter -> limiter.onShareFreed(request.key())));
                    }
                });
            }
            return answer;
        }

        @Override
        public void pollLater(Runnable poll) {
            polls.execute(poll);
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
