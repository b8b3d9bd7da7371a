package io.github.concurrencylimiter.spring.method.invocation;

import static io.github.concurrencylimiter.spring.method.Apps.get;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class FutureMethodTest {

    static class Stock {
        @ConcurrencyLimited("queued")
        public CompletableFuture<String> queued(Supplier<CompletableFuture<String>> work) {
            return work.get();
        }

        @ConcurrencyLimited("shut")
        public CompletionStage<String> shut() {
            return completedFuture("live");
        }

        @ConcurrencyLimited(name = "shut", fallbackMethod = "later")
        public CompletionStage<String> shutWithFallback(String product) throws IOException {
            return completedFuture("live");
        }

        CompletableFuture<String> later(String product, Rejection rejection) throws IOException {
            if (product.isEmpty()) {
                throw new IOException("no product");
            }
            return completedFuture(product + " " + rejection.reason());
        }
    }

    @Test
    void permitIsHeldUntilTheFutureEndsAndIsBackBeforeTheCallerSeesThat() {
        run(with(Stock.class), context -> {
            ConcurrencyLimiter queued = limiter(context, "queued");
            CompletableFuture<String> work = new CompletableFuture<>();
            Future<Integer> runningAtTheEnd = context.getBean(Stock.class)
                    .queued(() -> work)
                    .thenApply(value -> queued.stats().running());
            assertThat(queued.stats().running()).isOne();

            work.complete("done");

            assertThat(get(runningAtTheEnd)).isZero();
        });
    }

    @Test
    void waiterBlocksNoThreadAndACancelledOneNeverStarts() {
        run(with(Stock.class), context -> {
            Stock stock = context.getBean(Stock.class);
            AtomicInteger started = new AtomicInteger();
            Supplier<CompletableFuture<String>> work = () -> completedFuture("call " + started.incrementAndGet());
            Future<String> stays;
            try (Permit taken = limiter(context, "queued").acquire()) {
                Future<String> leaves = stock.queued(work);
                stays = stock.queued(work);
                leaves.cancel(false);
                assertThat(limiter(context, "queued").stats().waiting()).isOne();
            }

            assertThat(get(stays)).isEqualTo("call 1");
        });
    }

    @Test
    void rejectionAndFallbackArriveThroughTheResult() {
        run(with(Stock.class), context -> {
            Stock stock = context.getBean(Stock.class);

            assertFailure(stock.shut(), CallRejectedException.class, "is full");
            assertThat(stock.shutWithFallback("tea")).isCompletedWithValue("tea FULL");
            assertFailure(stock.shutWithFallback(""), IOException.class, "no product");
        });
    }

    @Test
    void methodThatThrowsOrReturnsNullFailsItsResult() {
        run(with(Stock.class), context -> {
            Stock stock = context.getBean(Stock.class);

            assertFailure(stock.queued(() -> null), NullPointerException.class, "queued(Supplier) returned null");
            assertFailure(
                    stock.queued(() -> {
                        throw new IllegalStateException("broken");
                    }),
                    IllegalStateException.class,
                    "broken");
        });
    }

    private static void assertFailure(CompletionStage<?> result, Class<? extends Throwable> type, String message) {
        assertThatThrownBy(() -> get(result.toCompletableFuture()))
                .cause()
                .isInstanceOf(type)
                .hasMessageContaining(message);
    }
}
