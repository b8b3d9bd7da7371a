package io.github.concurrencylimiter.spring.method.invocation;

import static io.github.concurrencylimiter.spring.method.Apps.PATIENCE;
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
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Methods whose declared type does not say whether their work goes on after they return. */
class OpenResultTest {

    static class Jobs {
        @ConcurrencyLimited("one")
        public Object anything(Supplier<?> work) {
            return work.get();
        }

        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public Future<String> future(Future<String> work) {
            return work;
        }

        Future<String> later() {
            return completedFuture("fallback");
        }
    }

    @Test
    void permitIsHeldUntilACompletableFutureEndsAndIsBackBeforeTheCallerSeesThat() {
        run(with(Jobs.class), context -> {
            Jobs jobs = context.getBean(Jobs.class);
            ConcurrencyLimiter one = limiter(context, "one");
            List<Function<CompletableFuture<String>, Future<?>>> methods =
                    List.of(jobs::future, work -> (Future<?>) jobs.anything(() -> work));

            for (Function<CompletableFuture<String>, Future<?>> method : methods) {
                CompletableFuture<String> work = new CompletableFuture<>();
                Future<Integer> runningAtTheEnd = ((CompletableFuture<?>) method.apply(work))
                        .thenApply(value -> one.stats().running());
                assertThat(get(jobs.future(completedFuture("live")))).isEqualTo("fallback");

                work.complete("done");
                assertThat(get(runningAtTheEnd)).isZero();
            }
        });
    }

    @Test
    void callerWhoCancelsDoesNotFreeThePermitOfWorkThatGoesOn() {
        run(with(Jobs.class), context -> {
            CompletableFuture<String> work = new CompletableFuture<>();

            context.getBean(Jobs.class).future(work).cancel(true);

            assertThat(limiter(context, "one").stats().running()).isOne();
            work.completeExceptionally(new IllegalStateException());
        });
    }

    @Test
    void permitIsHeldUntilAnExecutorsFutureEndsWhetherOrNotAnyoneAsks() {
        run(with(Jobs.class), context -> {
            Jobs jobs = context.getBean(Jobs.class);
            ConcurrencyLimiter one = limiter(context, "one");
            FutureTask<String> asked = new FutureTask<>(() -> "done");
            FutureTask<String> forgotten = new FutureTask<>(() -> "done");

            Future<String> result = jobs.future(asked);
            assertThat(one.stats().running()).isOne();
            asked.run();
            assertThat(get(result)).isEqualTo("done");
            assertThat(one.stats().running()).isZero();

            assertThat(jobs.future(forgotten)).isNotDone();
            forgotten.run();
        });
    }

    @Test
    void finishedResultAndFailureFreeThePermitAtOnceAndANestedCallSharesIt() {
        run(with(Jobs.class), context -> {
            Jobs jobs = context.getBean(Jobs.class);
            Future<String> done = completedFuture("done");

            assertThat(jobs.anything(() -> jobs.anything(() -> done))).isSameAs(done);
            assertThat(jobs.anything(() -> null)).isNull();
            assertThatThrownBy(() -> jobs.anything(() -> List.of().get(0)))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThat(limiter(context, "one").stats().running()).isZero();
        });
    }

    @Test
    void publisherHoldsAPermitForEachSubscription() {
        run(with(Jobs.class), context -> {
            ConcurrencyLimiter one = limiter(context, "one");
            Mono<Integer> running = Mono.fromSupplier(() -> one.stats().running());
            Mono<?> mono = (Mono<?>) context.getBean(Jobs.class).anything(() -> running);
            Flux<?> flux = (Flux<?>) context.getBean(Jobs.class).anything(running::flux);

            assertThat(List.of(mono.block(PATIENCE), flux.blockLast(PATIENCE)).toArray())
                    .containsOnly(1);
            try (Permit taken = one.acquire()) {
                assertThatThrownBy(() -> mono.block(PATIENCE)).isInstanceOf(CallRejectedException.class);
            }
        });
    }

    @Test
    void limiterThatOnlyObservesCountsAnUnfinishedFutureToo() {
        run(with(Jobs.class).withPropertyValues("concurrency-limiter.instances.one.observe-only=true"), context -> {
            CompletableFuture<String> work = new CompletableFuture<>();
            List<Future<String>> results = Stream.generate(
                            () -> context.getBean(Jobs.class).future(work))
                    .limit(2)
                    .toList();

            assertThat(limiter(context, "one").stats().wouldReject()).isOne();
            work.complete("done");
            assertThat(results).allMatch(Future::isDone);
        });
    }
}
