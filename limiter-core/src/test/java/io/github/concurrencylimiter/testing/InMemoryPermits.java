package io.github.concurrencylimiter.testing;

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

    private final List<Runnable> hints = new CopyOnWriteArrayList<>();
    private final List<String> keys = new ArrayList<>();
    private final AtomicInteger unreleased = new AtomicInteger();
    private int taken;

    /** A store that answers before {@code claim} returns. */
    public PermitStore store() {
        return store(Runnable::run);
    }

    /** A store whose round trips take place on this executor. */
    public PermitStore store(Executor network) {
        return new Store(request -> CompletableFuture.supplyAsync(() -> claim(request), network), hints);
    }

    /** The same, but it takes claims for several waiters at once, as Redis does. */
    public PermitStore storeOfParallelClaims(Executor network) {
        return new Store(request -> CompletableFuture.supplyAsync(() -> claim(request), network), hints, 8);
    }

    /** A store that is never told of another's release. */
    public PermitStore storeWithoutHints() {
        return answering(request -> CompletableFuture.completedFuture(claim(request)));
    }

    public static PermitStore answering(Function<Request, CompletionStage<Claim>> answers) {
        return new Store(answers, new ArrayList<>());
    }

    /** Grants less releases, which a double release makes negative. */
    public int unreleased() {
        return unreleased.get();
    }

    private synchronized Claim claim(Request request) {
        String key = request.key();
        int permits = request.keyOnly() ? 0 : 1;
        if (key != null && Collections.frequency(keys, key) >= request.limitPerKey()) {
            return Claim.keyFull();
        }
        if (permits > 0 && taken >= request.limit()) {
            return Claim.full();
        }
        taken += permits;
        keys.add(key);
        unreleased.incrementAndGet();
        return Claim.granted(() -> {
            release(permits, key);
            hints.forEach(Runnable::run);
        });
    }

    private synchronized void release(int permits, String key) {
        taken -= permits;
        keys.remove(key);
        unreleased.decrementAndGet();
    }

    public record Store(Function<Request, CompletionStage<Claim>> answers, List<Runnable> hints, int maxClaimsOfWaiters)
            implements PermitStore {
        public Store(Function<Request, CompletionStage<Claim>> answers, List<Runnable> hints) {
            this(answers, hints, 1);
        }

        @Override
        public CompletionStage<Claim> claim(Request request) {
            return answers.apply(request);
        }

        @Override
        public void onPermitFreed(Runnable hint) {
            hints.add(hint);
        }

        @Override
        public String keyOf(Object key) {
            return key.toString();
        }
    }
}
