package io.github.concurrencylimiter.spring.method;

import static io.github.concurrencylimiter.spring.method.Apps.get;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.pointcut;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Holder;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** How methods appear among a limiter's holders. */
class HoldersTest {

    static class Base {
        @ConcurrencyLimited(name = "keyed", key = "#tenant")
        public <T> T place(String tenant, Supplier<T> work) {
            return work.get();
        }
    }

    static class OrderService extends Base {
        @ConcurrencyLimited("keyed")
        public CompletableFuture<String> future(CompletableFuture<String> work) {
            return work;
        }

        @ConcurrencyLimited("keyed")
        public Mono<String> mono() {
            return Mono.never();
        }

        public Flux<String> selected() {
            return Flux.never();
        }

        @ConcurrencyLimited("queued")
        public CompletableFuture<String> afterAWait(CompletableFuture<String> started, CompletableFuture<String> work) {
            started.complete("started");
            return work;
        }
    }

    interface Finder {
        CompletableFuture<String> find();
    }

    @ConcurrencyLimited("one")
    interface Customers extends Finder {}

    private final ApplicationContextRunner tracking = pointcut(
                    with(OrderService.class), 0, "execution(* *..OrderService.selected())", "keyed")
            .withPropertyValues("concurrency-limiter.defaults.track-holders=true");

    private static List<String> originsIn(ConcurrencyLimiter limiter) {
        return limiter.holders().stream().map(Holder::origin).toList();
    }

    @Test
    void everyKindOfMethodIsListedByNameUntilItsWorkEnds() {
        run(tracking, context -> {
            OrderService orders = context.getBean(OrderService.class);
            ConcurrencyLimiter limiter = limiter(context, "keyed");
            CompletableFuture<String> work = new CompletableFuture<>();
            CompletableFuture<String> future = orders.future(work);
            Disposable mono = orders.mono().subscribe();
            Disposable flux = orders.selected().subscribe();

            assertThat(orders.place("acme", () -> originsIn(limiter)))
                    .containsExactly(
                            "OrderService.future", "OrderService.mono", "OrderService.selected", "OrderService.place");

            mono.dispose();
            future.cancel(false);
            assertThat(originsIn(limiter)).containsExactly("OrderService.future", "OrderService.selected");
            work.completeExceptionally(new IllegalStateException());
            flux.dispose();
            assertThat(limiter.holders()).isEmpty();
        });
    }

    @Test
    void callThatWaitedIsListedOnceItIsAdmitted() {
        run(tracking, context -> {
            ConcurrencyLimiter limiter = limiter(context, "queued");
            CompletableFuture<String> started = new CompletableFuture<>();
            CompletableFuture<String> work = new CompletableFuture<>();
            CompletableFuture<String> result;
            try (Permit only = limiter.withOrigin("first").acquire()) {
                result = context.getBean(OrderService.class).afterAWait(started, work);
                assertThat(originsIn(limiter)).containsExactly("first");
            }
            get(started);
            assertThat(originsIn(limiter)).containsExactly("OrderService.afterAWait");

            work.complete("done");
            get(result);
            assertThat(limiter.holders()).isEmpty();
        });
    }

    @Test
    void generatedBeanIsNamedByItsOwnInterface() {
        CompletableFuture<String> work = new CompletableFuture<>();
        Customers generated = (Customers) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Customers.class},
                (proxy, method, arguments) -> method.getName().equals("find") ? work : method.invoke(this, arguments));
        run(tracking.withBean(Customers.class, () -> generated), context -> {
            CompletableFuture<String> found = context.getBean(Customers.class).find();
            assertThat(originsIn(limiter(context, "one"))).containsExactly("Customers.find");
            work.complete("found");
            get(found);
        });
    }
}
