package io.github.concurrencylimiter.spring.method;

import static io.github.concurrencylimiter.spring.method.Apps.PATIENCE;
import static io.github.concurrencylimiter.spring.method.Apps.awaitWaiting;
import static io.github.concurrencylimiter.spring.method.Apps.get;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.onNewThread;
import static io.github.concurrencylimiter.spring.method.Apps.pointcut;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCache;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.support.SimpleCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;

/** From the outside in: the fallback, the cache, the limit, the transaction. */
class CacheTest {

    @EnableCaching
    static class Caching {
        @Bean
        CacheManager caches() {
            return new ConcurrentMapCacheManager();
        }
    }

    @EnableCaching(order = 0)
    static class EarlyCaching {
        @Bean
        CacheManager caches() {
            return new ConcurrentMapCacheManager();
        }
    }

    /** As Caffeine's and Redis's do, this cache tells of a miss through its future. */
    @EnableCaching
    static class LateCaching {
        @Bean
        CacheManager caches() {
            SimpleCacheManager caches = new SimpleCacheManager();
            caches.setCaches(List.of(new ConcurrentMapCache("prices") {
                @Override
                public CompletableFuture<?> retrieve(Object key) {
                    return completedFuture(get(key));
                }
            }));
            return caches;
        }
    }

    static class Prices {
        @Cacheable("prices")
        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public String plain(String product) {
            return "live " + product;
        }

        @Cacheable(cacheNames = "prices", sync = true)
        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public String synced(String product) {
            return "live " + product;
        }

        @Cacheable("prices")
        @ConcurrencyLimited(name = "one", fallbackMethod = "laterFuture")
        public CompletableFuture<String> future(String product) {
            return completedFuture("live " + product);
        }

        @Cacheable("prices")
        @ConcurrencyLimited(name = "one", fallbackMethod = "laterMono")
        public Mono<String> mono(String product) {
            return Mono.just("live " + product);
        }

        @Cacheable("prices")
        @ConcurrencyLimited(name = "one", fallbackMethod = "laterFlux")
        public Flux<String> flux(String product) {
            return Flux.just("live ", product);
        }

        @Cacheable("prices")
        @ConcurrencyLimited("one")
        public Mono<String> withNoFallback(String product) {
            return Mono.just("live " + product);
        }

        @Cacheable("prices")
        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public String around(Supplier<String> work) {
            return work.get();
        }

        @Cacheable("prices")
        public String selected(String product) {
            return "live " + product;
        }

        String later() {
            return "fallback";
        }

        CompletableFuture<String> laterFuture() {
            return completedFuture("fallback");
        }

        Mono<String> laterMono() {
            return Mono.just("fallback");
        }

        Flux<String> laterFlux() {
            return Flux.just("fall", "back");
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {Caching.class, EarlyCaching.class, LateCaching.class})
    void hitNeedsNoPermitAndAFallbacksValueIsNeverCached(Class<?> caching) {
        run(with(caching, Prices.class), context -> {
            Prices prices = context.getBean(Prices.class);
            ConcurrencyLimiter one = limiter(context, "one");
            Map<String, Function<String, String>> kinds = Map.of(
                    "plain", prices::plain,
                    "synced", prices::synced,
                    "future", product -> prices.future(product).join(),
                    "mono", product -> prices.mono(product).block(PATIENCE),
                    "flux",
                            product ->
                                    prices.flux(product).reduce(String::concat).block(PATIENCE));

            kinds.forEach((product, priceOf) -> {
                try (Permit taken = one.acquire()) {
                    assertThat(priceOf.apply(product)).as(product).isEqualTo("fallback");
                }
                assertThat(priceOf.apply(product)).isEqualTo("live " + product);
                try (Permit taken = one.acquire()) {
                    assertThat(priceOf.apply(product)).isEqualTo("live " + product);
                }
            });
            assertThat(one.stats().rejected()).isEqualTo(kinds.size());
        });
    }

    @Test
    void everySubscriptionThatMissesIsLimited() {
        run(with(LateCaching.class, Prices.class), context -> {
            Mono<String> price = context.getBean(Prices.class).withNoFallback("tea");

            try (Permit taken = limiter(context, "one").acquire()) {
                assertThatThrownBy(() -> price.retry(2).block(PATIENCE)).isInstanceOf(CallRejectedException.class);
            }
            assertThat(limiter(context, "one").stats().rejected()).isEqualTo(3);
        });
    }

    @Test
    void rejectionFromInsideTheMethodIsNotTheFallbacksToAnswer() {
        run(with(Caching.class, Prices.class), context -> {
            Supplier<String> rejected = () -> limiter(context, "one").acquire().toString();

            assertThatThrownBy(() -> context.getBean(Prices.class).around(rejected))
                    .isInstanceOf(CallRejectedException.class);
        });
    }

    @Test
    void hitPassesAPointcutToo() {
        run(pointcut(with(Caching.class, Prices.class), 0, "execution(* *..Prices.selected(..))", "one"), context -> {
            Prices prices = context.getBean(Prices.class);
            prices.selected("tea");

            try (Permit taken = limiter(context, "one").acquire()) {
                assertThat(prices.selected("tea")).isEqualTo("live tea");
                assertThatThrownBy(() -> prices.selected("milk")).isInstanceOf(CallRejectedException.class);
            }
        });
    }

    @Test
    void aspectOrderKeepsTheLimitOutsideTheCache() {
        run(with(Caching.class, Prices.class).withPropertyValues("concurrency-limiter.aspect-order=5"), context -> {
            Prices prices = context.getBean(Prices.class);
            prices.plain("tea");

            try (Permit taken = limiter(context, "one").acquire()) {
                assertThat(prices.plain("tea")).isEqualTo("fallback");
            }
        });
    }

    static class Quotes {
        @Cacheable("prices")
        @ConcurrencyLimited("queued")
        public CompletableFuture<String> withNoFallback(String product) {
            return completedFuture("live " + product);
        }

        @Cacheable("prices")
        @ConcurrencyLimited(name = "queued", fallbackMethod = "later")
        public CompletableFuture<String> withFallback(String product) {
            return completedFuture("live " + product);
        }

        @Cacheable(cacheNames = "prices", sync = true)
        @ConcurrencyLimited(name = "queued", fallbackMethod = "later")
        public CompletableFuture<String> shared(String product) {
            return completedFuture("live " + product);
        }

        @Cacheable(cacheNames = "prices", key = "'tea'")
        @ConcurrencyLimited("queued")
        public CompletableFuture<String> loadedBy(CompletableFuture<String> load) {
            return load;
        }

        @Cacheable("prices")
        @ConcurrencyLimited("queued")
        public Mono<String> mono(String product) {
            return Mono.just("live " + product);
        }

        @Cacheable("prices")
        @ConcurrencyLimited("queued")
        public Flux<String> flux(String product) {
            return Flux.just("live ", product);
        }

        @Cacheable(cacheNames = "prices", key = "'tea'")
        @ConcurrencyLimited("queued")
        public Flux<String> streamedBy(Flux<String> load) {
            return load;
        }

        @Cacheable("prices")
        @ConcurrencyLimited("keyed")
        public Flux<String> forTenant(String product) {
            return Flux.just("live " + product);
        }

        @Cacheable(cacheNames = "prices", sync = true)
        @ConcurrencyLimited("keyed")
        public Mono<String> sharedForTenant(String product) {
            return Mono.just("live " + product);
        }

        CompletableFuture<String> later() {
            return completedFuture("fallback");
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {Caching.class, EarlyCaching.class, LateCaching.class})
    void futureThatIsCancelledOrGivenUpFreesItsPlace(Class<?> caching) {
        run(with(caching, Quotes.class), context -> {
            Quotes quotes = context.getBean(Quotes.class);
            ConcurrencyLimiter queued = limiter(context, "queued");
            Future<String> stays;
            try (Permit taken = queued.acquire()) {
                Future<String> first = quotes.withNoFallback("tea");
                Future<String> second = quotes.withFallback("tea");
                CompletableFuture<String> third = quotes.withFallback("tea");
                stays = quotes.withFallback("tea");

                first.cancel(false);
                assertThat(queued.stats().waiting()).isEqualTo(3);
                second.cancel(true);
                assertThat(queued.stats().waiting()).isEqualTo(2);
                third.complete("given up");
                assertThat(queued.stats().waiting()).isOne();
            }

            assertThat(get(stays)).isEqualTo("live tea");
            assertThat(queued.stats().admitted()).isEqualTo(2);
        });
    }

    @ParameterizedTest
    @ValueSource(classes = {Caching.class, LateCaching.class})
    void subscriberThatCancelsFreesItsPlace(Class<?> caching) {
        run(with(caching, Quotes.class), context -> {
            Quotes quotes = context.getBean(Quotes.class);
            ConcurrencyLimiter queued = limiter(context, "queued");
            try (Permit taken = queued.acquire()) {
                Disposable mono = quotes.mono("tea").subscribe();
                Disposable flux = quotes.flux("tea").subscribe();
                assertThat(queued.stats().waiting()).isEqualTo(2);

                mono.dispose();
                assertThat(queued.stats().waiting()).isOne();
                flux.dispose();
                assertThat(queued.stats().waiting()).isZero();
            }

            assertThat(quotes.flux("tea").collectList().block(PATIENCE)).containsExactly("live ", "tea");
        });
    }

    @Test
    void streamThatHasStartedFillsTheCacheUnderItsPermit() {
        run(with(LateCaching.class, Quotes.class), context -> {
            Quotes quotes = context.getBean(Quotes.class);
            Sinks.Many<String> load = Sinks.many().unicast().onBackpressureBuffer();

            quotes.streamedBy(load.asFlux()).subscribe().dispose();
            assertThat(limiter(context, "queued").stats().running()).isOne();
            load.tryEmitNext("slow").orThrow();
            load.tryEmitComplete().orThrow();

            assertThat(quotes.streamedBy(Flux.just("again")).blockLast(PATIENCE))
                    .isEqualTo("slow");
        });
    }

    @Test
    void subscribersTenantReachesTheLimitThoughTheCacheSubscribesByItself() {
        run(with(Caching.class, Quotes.class), context -> {
            Quotes quotes = context.getBean(Quotes.class);
            Context acme = Context.of(CallContext.class, CallContext.empty().withTenant("acme"));

            try (Permit taken = limiter(context, "keyed").forKey("acme").acquire()) {
                for (Flux<String> price : List.of(
                        quotes.forTenant("tea"), quotes.sharedForTenant("milk").flux())) {
                    assertThatThrownBy(() -> price.contextWrite(acme).blockLast(PATIENCE))
                            .isInstanceOf(CallRejectedException.class);
                    assertThat(price.blockLast(PATIENCE)).startsWith("live");
                }
            }
        });
    }

    @Test
    void callThatHasStartedFillsTheCacheThoughItsCallerHasLeft() {
        run(with(LateCaching.class, Quotes.class), context -> {
            Quotes quotes = context.getBean(Quotes.class);
            CompletableFuture<String> load = new CompletableFuture<>();

            quotes.loadedBy(load).cancel(false);
            load.complete("slow");

            assertThat(get(quotes.loadedBy(completedFuture("again")))).isEqualTo("slow");
        });
    }

    /** As Caffeine's does, this cache gives all callers of a key one load. It tells of a miss when the test says so. */
    @EnableCaching
    static class SlowCaching {
        final CompletableFuture<Object> miss = new CompletableFuture<>();
        private final Map<Object, CompletableFuture<?>> loads = new ConcurrentHashMap<>();

        @Bean
        CacheManager caches() {
            SimpleCacheManager caches = new SimpleCacheManager();
            caches.setCaches(List.of(new ConcurrentMapCache("prices") {
                @Override
                public CompletableFuture<?> retrieve(Object key) {
                    return miss;
                }

                @Override
                @SuppressWarnings("unchecked")
                public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
                    return (CompletableFuture<T>) loads.computeIfAbsent(key, unused -> loader.get());
                }
            }));
            return caches;
        }
    }

    @Test
    void futureThatIsCancelledBeforeTheCacheAnswersKeepsNoPlace() {
        run(with(SlowCaching.class, Quotes.class), context -> {
            try (Permit taken = limiter(context, "queued").acquire()) {
                context.getBean(Quotes.class).withFallback("tea").cancel(false);
                context.getBean(SlowCaching.class).miss.complete(null);

                assertThat(limiter(context, "queued").stats().waiting()).isZero();
            }
        });
    }

    @Test
    void sharedLoadOutlivesTheCancelOfTheCallerThatBeganIt() {
        run(with(SlowCaching.class, Quotes.class), context -> {
            Quotes quotes = context.getBean(Quotes.class);
            Future<String> stays;
            try (Permit taken = limiter(context, "queued").acquire()) {
                Future<String> leaves = quotes.shared("tea");
                stays = quotes.shared("tea");
                leaves.cancel(false);

                assertThat(limiter(context, "queued").stats().waiting()).isOne();
            }

            assertThat(get(stays)).isEqualTo("live tea");
        });
    }

    static class Ledger {
        @Cacheable("prices")
        @Transactional
        @ConcurrencyLimited("queued")
        public boolean inTransaction() {
            return TransactionSynchronizationManager.isActualTransactionActive();
        }
    }

    @Test
    void waiterHoldsNoConnectionWhicheverAdviceWasEnabledFirst() {
        for (ApplicationContextRunner runner : List.of(
                with(Caching.class, AdviceOrderTest.Transactions.class, Ledger.class),
                with(AdviceOrderTest.Transactions.class, Caching.class, Ledger.class))) {
            run(runner, context -> {
                Ledger ledger = context.getBean(Ledger.class);
                ConcurrencyLimiter queued = limiter(context, "queued");
                Future<Boolean> waiter;
                try (Permit taken = queued.acquire()) {
                    waiter = onNewThread(ledger::inTransaction);
                    awaitWaiting(queued, 1);
                    assertThat(context.getBean(HikariDataSource.class).isRunning())
                            .isFalse();
                }
                assertThat(get(waiter)).isTrue();
                assertThat(ledger.inTransaction()).isTrue();
                assertThat(queued.stats().admitted()).isEqualTo(2);
            });
        }
    }
}
