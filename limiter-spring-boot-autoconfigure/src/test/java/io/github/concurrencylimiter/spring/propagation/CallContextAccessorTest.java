package io.github.concurrencylimiter.spring.propagation;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class CallContextAccessorTest {

    private static final CallContext CHECKOUT =
            CallContext.empty().withPriority(Priority.HIGH).withTenant("acme");

    private final ExecutorService thread = Executors.newSingleThreadExecutor();

    @AfterEach
    void noContextIsLeft() throws Exception {
        try {
            assertThat(thread.submit(CallScope::current).get()).isSameAs(CallScope.empty());
            assertThat(CallScope.current()).isSameAs(CallScope.empty());
        } finally {
            thread.shutdown();
        }
    }

    @Test
    void decoratedTaskHasTheContextAndNotThePermit() {
        ConcurrencyLimiter limiter =
                ConcurrencyLimiter.builder("orders").maxConcurrent(1).build();
        AtomicReference<List<Object>> seen = new AtomicReference<>();
        Runnable task = () -> seen.set(List.of(CallContext.current(), limiter.call(() -> "ran", Rejection::reason)));

        CHECKOUT.run(() -> limiter.run(
                () -> CompletableFuture.runAsync(new ContextPropagatingTaskDecorator().decorate(task), thread)
                        .join()));

        assertThat(seen.get()).containsExactly(CHECKOUT, Reason.FULL);
    }

    @Test
    void snapshotWithNoContextHidesTheThreadsUntilItIsClosed() {
        ContextSnapshot nothing =
                ContextSnapshotFactory.builder().clearMissing(true).build().captureAll();

        CHECKOUT.run(() -> {
            nothing.wrap(() -> {
                        assertThat(CallContext.current()).isEqualTo(CallContext.empty());
                    })
                    .run();
            assertThat(CallContext.current()).isEqualTo(CHECKOUT);
        });
    }

    @Test
    void reactorsAutomaticPropagationCarriesItAcrossThreads() {
        Hooks.enableAutomaticContextPropagation();
        try {
            Mono<CallContext> elsewhere =
                    Mono.fromSupplier(CallContext::current).subscribeOn(Schedulers.fromExecutor(thread));

            assertThat(CHECKOUT.<CallContext, RuntimeException>call(elsewhere::block))
                    .isEqualTo(CHECKOUT);
            assertThat(elsewhere.block()).isEqualTo(CallContext.empty());
        } finally {
            Hooks.disableAutomaticContextPropagation();
        }
    }
}
